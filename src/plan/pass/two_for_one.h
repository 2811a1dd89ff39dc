/* Two lines for the price of one, on a GPU. They must be real, or only real parts of their results
 * be kept. Each then gets the rounding errors of the other. */
#ifndef WEFFT_PLAN_PASS_TWO_FOR_ONE_H
#define WEFFT_PLAN_PASS_TWO_FOR_ONE_H

#include "plan/pass/desc.h"

/* Whether the formats and the ops allow it. */
bool two_for_one_suits(const struct pass_desc *desc);

/* Sets the kind of body, and the symmetry by which the two lines are told apart. */
void two_for_one_adopt(struct pass_desc *desc);

#endif
