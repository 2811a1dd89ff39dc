/* The builder's way of working in place: passes that store where they load, permutations that put
 * their digits right, and swaps for exchanges. */
#ifndef WEFFT_PLAN_INPLACE_FRUGAL_H
#define WEFFT_PLAN_INPLACE_FRUGAL_H

#include "plan/inplace/room.h"
#include "plan/spec.h"

struct frugal {
    const struct spec *spec;
    struct room room;
    struct stations *survey; /* if set, only notes there where the exchanges lead */
};

/* Does the work that the builder has put off, from one place of its box to another. */
wefft_status frugal_work(struct builder *builder, const struct patch *from, const struct patch *to);

/* Gives each rank its share of `layout`, in whatever order of the axes is the least trouble. */
wefft_status frugal_exchange(struct builder *builder, const struct layout *layout);

#endif
