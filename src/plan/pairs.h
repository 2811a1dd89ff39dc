/* Choosing the steps of a schedule that become pairs. */
#ifndef WEFFT_PLAN_PAIRS_H
#define WEFFT_PLAN_PAIRS_H

#include "plan/schedule/schedule.h"
#include "tuning/config.h"

/* Among the steps from `first` on, which have no buffers yet. */
wefft_status pairs_form(struct schedule *schedule, size_t first,
                        const struct kernel_config *config);

/* Among steps in place, of which those with descriptions stay in one buffer. No pair takes a ring.
 */
wefft_status pairs_form_in_place(struct schedule *schedule, const struct kernel_config *config);

#endif
