/* What `low_memory` allows a rank beside the larger of its two boxes, and the schedules that keep
 * to it. */
#ifndef WEFFT_PLAN_INPLACE_BUDGET_H
#define WEFFT_PLAN_INPLACE_BUDGET_H

#include "plan/spec.h"

/* Finds the spec's stations, anew whenever its sides have changed. */
wefft_status budget_survey(struct spec *spec);

/* The elements that a rank's buffer must hold at the stations. */
int64_t budget_station_volume(const struct spec *spec, int rank);

/* The values of each plane that a rank's scratch should hold at most. */
int64_t budget_scratch(const struct spec *spec, const struct tuning *tuning, int rank);

/* Plans in place if the problem has `low_memory` or if that is the faster way, and says whether it
 * has. All ranks say the same. */
wefft_status budget_schedule(const struct spec *spec, wefft_direction direction,
                             const struct site *site, struct schedule *schedule, bool *done);

/* Refuses a plan with `low_memory` whose two schedules take more than the rank's allowance. */
wefft_status budget_check(const struct spec *spec, int rank, const struct schedule *forward,
                          const struct schedule *backward, int64_t chirp_bytes);

#endif
