/* From a problem to one rank's schedules. Neither MPI nor a device is needed. */
#ifndef WEFFT_PLAN_PLANNER_H
#define WEFFT_PLAN_PLANNER_H

#include "plan/schedule/rank_context.h"
#include "plan/schedule/schedule.h"

/* A spec whose boxes are final: with `low_memory` they also have room for the intermediate arrays.
 * With a `pointwise`, it is that of an operator. */
wefft_status planner_specify(const wefft_problem *problem, const wefft_pointwise *pointwise,
                             int ranks, struct spec *spec);

/* The same after own_boxes_adopt. */
wefft_status planner_adopt_boxes(struct spec *spec, wefft_side side, const struct box *boxes,
                                 int rank);

/* One way to trade time for memory; limit.c tries several. All ranks must make the same attempt. */
struct attempt {
    double room; /* the bytes that a rank should hold of one part; infinite for the fastest plan */
    bool in_place;   /* within the caller's buffer. A finite room then only shrinks the scratch. */
    bool many_parts; /* allows more parts, and takes one part of the batch through all sweeps at a
                        time */
    bool sample;     /* the schedule only shows the size of the workspace, and cannot run */
};

/* Its workspace starts from that of an `earlier` schedule, unless that is NULL. Free the schedule
 * even if this fails. */
wefft_status planner_schedule(const struct spec *spec, const struct task *task,
                              const struct rank_context *context, struct attempt attempt,
                              const struct schedule *earlier, struct schedule *schedule);

void planner_free_all(struct schedule schedules[MOST_TASKS]);

#endif
