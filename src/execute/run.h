/* The executor. */
#ifndef WEFFT_EXECUTE_RUN_H
#define WEFFT_EXECUTE_RUN_H

#include "execute/execution.h"

/* Builds the kernels that only some executions need, if this is one of them. */
wefft_status plan_find_kernels(wefft_plan *plan, const struct execution *execution);

/* What a rank brings to an execution. Afterwards, what the ranks have agreed on. */
struct terms {
    bool on_host; /* the arrays are */
    bool lent;    /* to the device, on all ranks */
    bool waits;   /* some rank's host must see the device finish its steps */
    bool captured;
};

/* Collective. Fails if `status` does on any rank, or if the ranks do not ask for the same. `task`
 * may then be NULL. */
wefft_status plan_agree_to_start(wefft_plan *plan, const struct task *task, wefft_status status,
                                 struct terms *terms);

/* Collective. Runs an execution that the ranks have agreed to start. The status is this rank's. */
wefft_status plan_run(wefft_plan *plan, struct execution *execution);

/* Collective. Both of those, and agreement on the outcome. */
wefft_status plan_execute(wefft_plan *plan, struct execution *execution, wefft_status status);

#endif
