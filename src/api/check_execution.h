/* Checking an execution before any rank starts on it. */
#ifndef WEFFT_API_CHECK_EXECUTION_H
#define WEFFT_API_CHECK_EXECUTION_H

#include "execute/run.h"

/* Finds the task, if the plan can do it. */
wefft_status check_direction(const wefft_plan *plan, wefft_direction direction,
                             const struct task **task);

/* Refuses the handles of one runtime on the other. */
wefft_status check_runtime(const struct runtime *runtime, wefft_runtime handles);

/* Restates each device pointer as its allocation and an offset, by which peers know it. */
wefft_status check_execution(const wefft_plan *plan, struct execution *execution);

wefft_status check_host_arrays(const wefft_plan *plan, const struct task *task, const void *src,
                               const void *dst);

#endif
