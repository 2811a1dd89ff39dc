/* The calls that only an operator takes, once it is made. */
#include "api/handles.h"
#include "api/sized.h"
#include "execute/results.h"
#include "wefft.h"

static wefft_status check_operator(const wefft_plan *plan)
{
    if (!plan) return FAIL(WEFFT_INVALID, "plan is NULL");
    if (spec_is_operator(&plan->spec)) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "the plan is not from wefft_operator_create");
}

wefft_status wefft_operator_box_sized(const wefft_plan *plan, wefft_box *box, size_t box_size)
{
    TRY(check_operator(plan));
    return sized_write("box", &plan->schedules->pointwise.table.box, sizeof *box, box, box_size);
}

wefft_status wefft_operator_kernel_box(const wefft_plan *plan, wefft_kernel_box *box)
{
    TRY(check_operator(plan));
    if (!box) return FAIL(WEFFT_INVALID, "box is NULL");
    *box = plan->schedules->pointwise.table.kernel_box;
    return WEFFT_OK;
}

wefft_status wefft_operator_results(wefft_plan *plan, double *sums, double *maxima)
{
    TRY(check_handle(plan, "plan"));
    wefft_status status = check_operator(plan);
    if (status == WEFFT_OK && !plan->has_run)
        status =
            FAIL(WEFFT_INVALID, "the operator has not run yet, or has failed when it last did");
    THEN(status, plan_runtime(plan)->check_live(plan_runtime(plan)));
    return plan_results(plan, status, sums, maxima);
}
