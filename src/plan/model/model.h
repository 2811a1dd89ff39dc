/* A model of the time that a schedule takes. The device and each kind of link work side by side,
 * and a step takes as long as its bytes and its messages do. */
#ifndef WEFFT_PLAN_MODEL_MODEL_H
#define WEFFT_PLAN_MODEL_MODEL_H

#include "plan/model/machine.h"

/* Zero it for each schedule, and free `arrivals` afterwards. Times are in seconds. */
struct timeline {
    double device, links[2]; /* when each has done its work so far: within the node, and off it */
    double pass_seconds, link_seconds[2]; /* that work alone */
    LIST(double) arrivals;                /* for each start, when its data has arrived */
    size_t waits;
    int64_t sent[2], messages;
};

/* Adds the schedule's next step. */
wefft_status model_add_step(const struct schedule *schedule, const struct step *step,
                            const struct machine *machine, struct timeline *timeline);

#endif
