/* Doing a copy in place. */
#ifndef WEFFT_PLAN_INPLACE_PERMUTE_H
#define WEFFT_PLAN_INPLACE_PERMUTE_H

#include "plan/inplace/steps.h"

/* Adds steps that leave the buffer as `copy` would leave another, with all that is fused into it.
 * It must store where it loads, or transpose squares, or have no gaps on either side. */
wefft_status permute_add_steps(struct in_place *in_place, struct pass_desc copy);

#endif
