/* Layouts that keep all ranks at work while some axes are whole. */
#ifndef WEFFT_PLAN_STRATEGY_BALANCE_H
#define WEFFT_PLAN_STRATEGY_BALANCE_H

#include "problem/spec.h"

/* The axes that may be divided, into parts or among ranks, while `transformed` are. */
axis_set balance_free_axes(const struct spec *spec, axis_set transformed);

/* Deals out a subset of an array with the lengths and order of `like`, but not the axes `whole`. */
struct layout balance_layout(const struct spec *spec, const struct layout *like,
                             const struct subset *subset, axis_set whole);

/* The longest range that any rank has on each axis, and the product of those. */
void balance_largest_box(const struct layout *layout, int ranks, int64_t count[AXES]);
double balance_largest_volume(const struct layout *layout, int ranks);

#endif
