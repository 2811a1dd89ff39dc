/* Two lines for the price of one, on a GPU. They must be real, or only real parts of their results
 * be kept. Each then gets the rounding errors of the other. */
#ifndef WEFFT_PLAN_PASS_TWINS_H
#define WEFFT_PLAN_PASS_TWINS_H

#include "plan/pass/draft.h"

/* Whether the formats and the ops allow it. */
bool twins_suit(const struct draft *draft);

/* Sets the shape's `twins`, and the nest's numbers for them. */
void twins_adopt(struct pass *pass, int64_t length);

#endif
