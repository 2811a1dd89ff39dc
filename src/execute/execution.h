/* One call that executes a plan, and where the operands of its steps lie. */
#ifndef WEFFT_EXECUTE_EXECUTION_H
#define WEFFT_EXECUTE_EXECUTION_H

#include "execute/overlap.h"
#include "execute/plan.h"

struct execution {
    const struct task *task;
    struct place src, dst;  /* a second plane that is left out follows the first */
    struct place workspace; /* with `caller_workspace` */
    struct given given;
    double *step_seconds;
    int copy; /* which of the plan's workspaces it takes; set by plan_run */

    /* Set by plan_execute. `on_queue`: the queues wait for each other, and the hosts do not. */
    bool on_queue, captured;

    struct event *const *wait_list;
    size_t wait_count;
    struct event **done;        /* if set, it holds NULL */
    struct overlap overlaps[2]; /* for host arrays: with the first step, and with the last */
};

/* Where an allocation starts. For one of the caller's arrays, that has both of its planes. */
struct place allocation_place(const wefft_plan *plan, const struct execution *execution,
                              enum allocation allocation);

/* A step that only moves values gets the one plane that it works on. */
struct place operand_place(const wefft_plan *plan, const struct execution *execution,
                           const struct step *step, enum operand operand);

/* Whether the step needs the kernels for complex values that are aligned only as reals are. */
bool step_is_unaligned(const wefft_plan *plan, const struct execution *execution,
                       const struct step *step);

#endif
