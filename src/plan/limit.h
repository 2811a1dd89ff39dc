/* Keeping the workspace within its limit: the problem's, or else three times the largest box. */
#ifndef WEFFT_PLAN_LIMIT_H
#define WEFFT_PLAN_LIMIT_H

#include "plan/model/machine.h"
#include "plan/planner.h"

enum {
    NEED_ALL,           /* bytes of workspace, */
    NEED_RESTS,         /* and of its rests */
    NEED_FAILED,        /* 0 or 1 */
    NEED_STEPS,         /* that all ranks must take together, */
    NEED_NEGATED_STEPS, /* and the same with a minus, which finds the fewest */
    NEEDS
};

/* Turns a rank's needs into the most of any rank. All ranks call it together. */
typedef wefft_status limit_poll(const void *state, int64_t needs[NEEDS]);

/* As planner_schedule_all, with the most room that keeps within the limit. If some rank fails, the
 * others may not; but all have then made the same polls. */
wefft_status limit_schedule_all(const struct spec *spec, const struct rank_context *context,
                                limit_poll *poll, const void *state,
                                struct schedule schedules[MOST_TASKS]);

/* The same on paper. Of the other ranks it asks only the first, which seldom needs less than they
 * do. */
wefft_status limit_schedule_on_paper(const struct spec *spec, const struct machine *machine,
                                     struct schedule schedules[MOST_TASKS]);

#endif
