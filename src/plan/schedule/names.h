/* The steps of a schedule as users see them. */
#ifndef WEFFT_PLAN_SCHEDULE_NAMES_H
#define WEFFT_PLAN_SCHEDULE_NAMES_H

#include "plan/schedule/schedule.h"

/* Completes the names with what the passes do, such as "twiddle + fft 64 + exchange". */
void schedule_name_steps(struct schedule *schedule);

/* These leave out the steps that continue another. The second gives NULL past the last. */
size_t schedule_named_steps(const struct schedule *schedule);
const struct step *schedule_named_step(const struct schedule *schedule, size_t number);

#endif
