/* The executor. */
#ifndef WEFFT_EXECUTE_RUN_H
#define WEFFT_EXECUTE_RUN_H

#include "execute/overlap.h"
#include "execute/plan.h"

struct execution {
    const struct task *task;
    struct place src, dst;  /* a second plane that is left out follows the first */
    struct place workspace; /* with `caller_workspace` */
    struct given given;
    double *step_seconds;
    struct event *const *wait_list;
    size_t wait_count;
    struct event **done;        /* if set, it holds NULL */
    struct overlap overlaps[2]; /* for host arrays: with the first step, and with the last */
};

/* Where one of the caller's arrays lies, with both of its planes. */
struct place plan_place(const wefft_plan *plan, const struct execution *execution,
                        enum buffer buffer);

/* Builds the kernels that only some executions need, if this is one of them. */
wefft_status plan_find_kernels(wefft_plan *plan, const struct execution *execution);

/* Collective. Fails if `status` does on any rank, or if the ranks do not ask for the same. `task`
 * may then be NULL. Only for host arrays is there a `lent`, which stays set if it is on all ranks.
 */
wefft_status plan_agree_to_start(wefft_plan *plan, const struct task *task, wefft_status status,
                                 bool *lent);

/* Collective. Runs an execution that the ranks have agreed to start. The status is this rank's. */
wefft_status plan_run(wefft_plan *plan, const struct execution *execution);

/* Collective. Both of those, and agreement on the outcome. */
wefft_status plan_execute(wefft_plan *plan, const struct execution *execution, wefft_status status);

#endif
