/* Choosing the steps of a schedule that become pairs. */
#ifndef WEFFT_PLAN_PAIRS_H
#define WEFFT_PLAN_PAIRS_H

#include "plan/schedule.h"
#include "tuning/config.h"

/* Among the steps from `first` on, which have no buffers yet. */
wefft_status pairs_form(struct schedule *schedule, size_t first,
                        const struct kernel_config *config);

#endif
