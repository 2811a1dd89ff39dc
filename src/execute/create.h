/* Making a plan from a problem, with the tuning that wisdom or measuring gives. */
#ifndef WEFFT_EXECUTE_CREATE_H
#define WEFFT_EXECUTE_CREATE_H

#include "execute/plan.h"

struct plan_request {
    const wefft_problem *problem;
    const wefft_pointwise *pointwise; /* NULL unless it is for an operator */
    bool is_halo;
};

/* Both collective. They fail if `status` does on any rank. Destroy the plan even if they fail. */

/* With no kernel and no memory, and without measuring. */
wefft_status plan_outline(wefft_context *context, const struct plan_request *request,
                          wefft_status status, wefft_plan **plan);

wefft_status plan_create(wefft_context *context, const struct plan_request *request,
                         wefft_status status, wefft_plan **plan);

#endif
