/* An operator as sweeps. Small fields go all together, in one sweep. Large fields are transformed
 * one at a time into a common buffer. The inner sweep then updates that buffer in place, and the
 * outputs go back one at a time. If the inner sweep also takes axes that enlarge the array, it goes
 * a few planes at a time, so the fields are never whole at their largest. */
#ifndef WEFFT_PLAN_PARTS_OPERATOR_H
#define WEFFT_PLAN_PARTS_OPERATOR_H

#include "plan/parts/partition.h"

wefft_status operator_add(const struct planning *planning, const struct array *source,
                          const struct array *result);

/* A rank's even share of all fields, at the points where the function runs. */
int64_t operator_grid_bytes(const struct spec *spec);

#endif
