/* The in-place transpose of squares: two loops of equal count trade places. */
#ifndef WEFFT_PLAN_INPLACE_MIRROR_H
#define WEFFT_PLAN_INPLACE_MIRROR_H

#include "plan/inplace/room.h"

/* The side of the squares if that is all that a tidy copy does, and else 0. The other loops may
 * have any strides, so squares can be stacked, side by side or padded. */
int64_t mirror_side(const struct draft *copy);

wefft_status mirror_add_step(struct room *room, struct draft copy);

/* The work-groups that mirror.cl takes. */
int64_t mirror_groups(const struct nest *nest);

#endif
