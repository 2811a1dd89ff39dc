/* From a problem to one rank's schedules. Neither MPI nor a device is needed. */
#ifndef WEFFT_PLAN_PLANNER_H
#define WEFFT_PLAN_PLANNER_H

#include "plan/parts/part.h"

/* A spec whose boxes are final: with `low_memory` they also have room for the intermediate arrays.
 * With a `pointwise`, it is that of an operator. */
wefft_status planner_specify(const wefft_problem *problem, const wefft_pointwise *pointwise,
                             int ranks, struct spec *spec);

/* The same after own_boxes_adopt. */
wefft_status planner_adopt_boxes(struct spec *spec, wefft_side side, const struct box *boxes,
                                 int rank);

/* A schedule for each of the spec's tasks, with one workspace. Free them even if this fails. */
wefft_status planner_schedule(const struct spec *spec, const struct rank_context *context,
                              struct attempt attempt, struct schedule schedules[MOST_TASKS]);
void planner_free_all(struct schedule schedules[MOST_TASKS]);

#endif
