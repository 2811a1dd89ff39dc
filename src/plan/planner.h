/* From a problem to one rank's schedules. Neither MPI nor a device is needed. */
#ifndef WEFFT_PLAN_PLANNER_H
#define WEFFT_PLAN_PLANNER_H

#include "plan/schedule/rank_context.h"
#include "plan/schedule/schedule.h"

/* A spec whose boxes are final: with `low_memory` they may also hold what the exchanges bring. */
wefft_status planner_specify(const wefft_problem *problem, int ranks, struct spec *spec);

/* The same, or that of an operator if `pointwise` is not NULL. */
wefft_status planner_specify_either(const wefft_problem *problem, const wefft_pointwise *pointwise,
                                    int ranks, struct spec *spec);

/* The same after own_boxes_adopt. */
wefft_status planner_adopt_boxes(struct spec *spec, wefft_side side, const struct box *boxes,
                                 int rank);

/* On failure the schedule is left empty. */
wefft_status planner_schedule(const struct spec *spec, const struct task *task,
                              const struct rank_context *context, struct schedule *schedule);

/* One for each task. With a finite `room`, as in struct staging, they go in stages, or with
 * `low_memory` take less scratch. Free them even if this fails. */
wefft_status planner_schedule_all(const struct spec *spec, const struct rank_context *context,
                                  double room, struct schedule schedules[MOST_TASKS]);
void planner_free_all(struct schedule schedules[MOST_TASKS]);

#endif
