/* Choosing the neighbouring steps of a schedule that become pairs. */
#ifndef WEFFT_PLAN_PAIRS_H
#define WEFFT_PLAN_PAIRS_H

#include "plan/schedule/schedule.h"
#include "tuning/config.h"

/* The buffers have no memory yet. Also frees the steps' descriptions. */
wefft_status pairs_form(struct schedule *schedule, const struct kernel_config *config);

#endif
