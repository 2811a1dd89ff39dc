/* Finding the fastest schedules that keep within the limits on memory: the problem's
 * `workspace_limit`, or by default three times the largest box, and the bound of `low_memory`. */
#ifndef WEFFT_PLAN_LIMIT_H
#define WEFFT_PLAN_LIMIT_H

#include "plan/planner.h"

/* What an attempt takes. The ranks agree on the largest of each. */
enum {
    NEED_WORKSPACE,
    NEED_ARRAYS,  /* the bytes of that which are intermediate arrays */
    NEED_BUDGET,  /* all that counts against the bound of `low_memory` */
    NEED_FAILURE, /* 0; 1 if the attempt is unsupported; 2 for any other error */
    NEED_EXCHANGES,
    NEED_NEGATED_EXCHANGES, /* whose largest gives the fewest */
    NEED_NANOSECONDS,       /* that the model gives rank 0, if the link's rate is known */
    NEED_LINK_NANOSECONDS,  /* the same for its link alone */
    NEEDS
};

/* How a rank learns the needs of the others: by a collective call that leaves the largest of each
 * in `needs`, or on paper by also planning for `peer`. Either may be NULL. */
struct poll {
    wefft_status (*reduce)(const void *state, int64_t needs[NEEDS]);
    const void *state;
    const struct rank_context *peer;
};

/* Makes a schedule for each task; free them even if this fails. If one rank fails, the others may
 * not, but all have then made the same calls of `reduce`. */
wefft_status limit_schedule_all(const struct spec *spec, const struct rank_context *context,
                                struct poll poll, struct schedule schedules[MOST_TASKS]);

#endif
