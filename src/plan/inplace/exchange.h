/* What an exchange in place needs of its layouts, and in how many rounds it goes. */
#ifndef WEFFT_PLAN_INPLACE_EXCHANGE_H
#define WEFFT_PLAN_INPLACE_EXCHANGE_H

#include "plan/inplace/steps.h"

/* Dealing out an axis element by element is dealing out its last digit in blocks. If `to` does
 * that, the digit becomes an axis of its own in both layouts, and can take any place in memory. */
bool in_place_needs_digit_axis(const struct layout *to);
struct layout in_place_with_digit_axis(struct layout layout, int digit);

/* The order of the axes, on both sides of the exchange, that is the least trouble. */
wefft_status in_place_choose_order(const struct in_place *in_place, const struct layout *from,
                                   const struct layout *to, int order[AXES]);

/* Both layouts are packed, in that order. */
wefft_status in_place_add_exchange(struct in_place *in_place, const struct layout *from,
                                   const struct layout *to);

#endif
