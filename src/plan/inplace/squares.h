/* The in-place transpose of squares: two loops of equal count trade places. */
#ifndef WEFFT_PLAN_INPLACE_SQUARES_H
#define WEFFT_PLAN_INPLACE_SQUARES_H

#include "plan/inplace/steps.h"

/* The side of the squares if that is all that a tidy copy does, and else 0. The other loops may
 * have any strides, so squares can be stacked, side by side or padded. */
int64_t squares_side(const struct pass_desc *copy);

wefft_status squares_add_step(struct in_place *in_place, struct pass_desc copy);

#endif
