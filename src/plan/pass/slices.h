/* A pass cut into slices, and the memory that each touches, so that transfers can overlap it. */
#ifndef WEFFT_PLAN_PASS_SLICES_H
#define WEFFT_PLAN_PASS_SLICES_H

#include "plan/schedule/schedule.h"
#include "tuning/tile.h"

enum { MOST_PASS_SLICES = 8 };

struct slices {
    int count; /* 0 if the pass is better left whole */
    int loop;
    int64_t iterations; /* of that loop in each slice */
};

/* The slices of a pass along the loop that is slowest in FORM_LOAD or FORM_STORE. There are none
 * unless the pass does nothing on that side but load or store `bytes`, in long runs. */
struct slices slices_choose(const struct kernel_config *config, const struct nest *nest,
                            enum form_name form, int64_t bytes);

/* At most `wanted` slices of a loop with `count` iterations, and the nest of one of them. */
struct slices slices_along(int loop, int64_t count, int64_t wanted);
struct nest slices_nest(const struct nest *whole, struct slices slices, int slice);

/* What a slice loads or stores, if slices_choose has accepted that side. */
struct region slices_region(const struct kernel_config *config, const struct nest *slice,
                            enum form_name form);

#endif
