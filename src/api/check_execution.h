/* Checking an execution before any rank starts on it. */
#ifndef WEFFT_API_CHECK_EXECUTION_H
#define WEFFT_API_CHECK_EXECUTION_H

#include "execute/host.h"

/* Finds the task, if the plan can do it. */
wefft_status check_direction(const wefft_plan *plan, wefft_direction direction,
                             const struct task **task);

/* Refuses the handles of one runtime on the other. */
wefft_status check_runtime(const struct runtime *runtime, wefft_runtime handles);

/* Restates each device pointer as its allocation and an offset, by which peers know it. */
wefft_status check_execution(const wefft_plan *plan, struct execution *execution);

/* The same for an execution whose `src` and `dst` are on the host. */
wefft_status check_host_execution(const wefft_plan *plan, struct execution *execution,
                                  const struct host_arrays *host);

#endif
