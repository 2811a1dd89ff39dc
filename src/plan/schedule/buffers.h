/* Gives memory to the virtual buffers of a schedule, as a compiler gives registers to variables. */
#ifndef WEFFT_PLAN_SCHEDULE_BUFFERS_H
#define WEFFT_PLAN_SCHEDULE_BUFFERS_H

#include "plan/schedule/rank_context.h"
#include "plan/schedule/schedule.h"

/* Buffers whose lifetimes do not overlap may share memory. `callers[a]` bytes of the caller's array
 * `a` may be used while they hold neither the source nor the result. The workspace grows from the
 * schedule's `work_bytes` as needed. Then also fills in the dependencies of the steps. */
wefft_status buffers_assign(struct schedule *schedule, const struct rank_context *context,
                            const int64_t callers[ALLOCATION_WORK]);

#endif
