/* A stage along one axis whose lines are too long for a rank, so that the ranks share each. */
#ifndef WEFFT_PLAN_PARTS_ROUNDS_H
#define WEFFT_PLAN_PARTS_ROUNDS_H

#include "plan/parts/partition.h"

bool long_axis_is_possible(const struct staging *staging, int axis);

/* Adds the steps of one subset, which would take `bytes` on a rank all at once. It may use
 * BUFFER_HOME, and reads all of the subset before it writes any. */
wefft_status long_axis_add(const struct staging *staging, const struct stage *stage, int axis,
                           double bytes);

#endif
