/* That no step of a schedule leaves its buffers, judged on paper. */
#ifndef WEFFT_TESTS_BOUNDS_H
#define WEFFT_TESTS_BOUNDS_H

#include "plan/planner.h"

/* One direction of the plan that knows no limit on memory. */
wefft_status plan_fastest(const struct spec *spec, wefft_direction direction,
                          const struct rank_context *context, struct schedule *schedule);

/* Fails the running test if one does. The problem must not be planar. */
void check_bounds(const struct spec *spec, const struct rank_context *context,
                  const struct schedule *schedule);

/* What the lists of its steps take. */
size_t schedule_host_bytes(const struct schedule *schedule);

#endif
