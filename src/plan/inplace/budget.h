/* What `low_memory` allows a rank beside the larger of its two boxes. */
#ifndef WEFFT_PLAN_INPLACE_BUDGET_H
#define WEFFT_PLAN_INPLACE_BUDGET_H

#include "plan/schedule.h"
#include "tuning/tuning.h"

/* Why the problem cannot be done in place, or NULL. */
const char *budget_obstacle(const struct spec *spec);

/* Refuses a problem whose intermediate layouts leave some rank too little for its scratch. */
wefft_status budget_check_padding(const struct spec *spec);

/* The values of each plane that a rank's scratch should hold at most. */
int64_t budget_scratch(const struct spec *spec, const struct tuning *tuning, int rank);

/* Refuses a plan with `low_memory` if its schedules, one for each task, take more than that. */
wefft_status budget_check(const struct spec *spec, int rank, const struct schedule *schedules,
                          int64_t chirp_bytes);

#endif
