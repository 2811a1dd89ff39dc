/* Local work in place: passes that store where they load, then a permutation of their digits. */
#ifndef WEFFT_PLAN_INPLACE_WORK_H
#define WEFFT_PLAN_INPLACE_WORK_H

#include "plan/inplace/steps.h"
#include "plan/pass/chain.h"

/* From one place of a box to another in the same buffer. */
wefft_status in_place_add_work(struct in_place *in_place, struct work work, const struct box *from,
                               const struct box *to);

#endif
