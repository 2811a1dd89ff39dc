/* What an operator's function has reported, over all ranks. */
#ifndef WEFFT_EXECUTE_RESULTS_H
#define WEFFT_EXECUTE_RESULTS_H

#include "execute/plan.h"

/* Collective. Fails if `status` does on any rank. Either array may be NULL. */
wefft_status plan_results(wefft_plan *plan, wefft_status status, double *sums, double *maxima);

#endif
