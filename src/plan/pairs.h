/* Choosing the neighbouring steps of a schedule that become pairs. */
#ifndef WEFFT_PLAN_PAIRS_H
#define WEFFT_PLAN_PAIRS_H

#include "plan/schedule/schedule.h"
#include "tuning/config.h"

/* Call it before the buffers get their memory. It also frees each step's `desc`. With `scatters`,
 * the start of an exchange may be the second of a pair. */
wefft_status pairs_form(struct schedule *schedule, const struct kernel_config *config,
                        bool scatters);

#endif
