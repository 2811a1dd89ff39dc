/* Shares that keep all ranks at work while some axes are whole. */
#ifndef WEFFT_PLAN_STRATEGY_BALANCE_H
#define WEFFT_PLAN_STRATEGY_BALANCE_H

#include "problem/layout.h"

/* Deals out a subset of an array with the lengths and the order of `like`, by cutting only `axes`.
 */
struct layout balance_shares(const struct layout *like, const struct subset *subset, axis_set axes,
                             int ranks);

/* The longest range that any rank has on each axis. */
void balance_largest_share(const struct layout *layout, int ranks, int64_t count[AXES]);

/* The product of those. */
double balance_largest_volume(const struct layout *layout, int ranks);

#endif
