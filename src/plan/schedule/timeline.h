/* A model of the time that a schedule takes. The device and each kind of link work side by side,
 * and a step takes as long as its bytes and its messages do. */
#ifndef WEFFT_PLAN_SCHEDULE_TIMELINE_H
#define WEFFT_PLAN_SCHEDULE_TIMELINE_H

#include "plan/schedule/traffic.h"

/* Times are in seconds, and rates in bytes per second. Of each pair, the first is for the link
 * within the node, and the second for the link off it. */
struct timeline {
    /* Set these for each schedule, and zero the rest. */
    const struct rank_context *context;
    double device_rate, link_rate[2], latency;

    double device, links[2];              /* when each has done its work so far */
    double pass_seconds, link_seconds[2]; /* that work alone */
    LIST(double) arrivals;                /* for each start, when its data has arrived; free it */
    size_t waits;
    int64_t sent[2], messages;
};

/* Adds the schedule's next step. */
wefft_status timeline_add_step(struct timeline *timeline, const struct schedule *schedule,
                               const struct step *step);

/* Adds all its steps, and frees the arrivals. */
wefft_status timeline_add_all(struct timeline *timeline, const struct schedule *schedule);

#endif
