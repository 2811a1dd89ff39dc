/* The second half of making a plan: its tables, kernels and workspace. */
#ifndef WEFFT_EXECUTE_BUILD_H
#define WEFFT_EXECUTE_BUILD_H

#include "execute/plan.h"

/* Collective. Takes a plan from plan_schedule. */
wefft_status plan_build(wefft_plan *plan);

#endif
