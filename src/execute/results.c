#include "execute/results.h"

#include <math.h>

#include "exchange/revocation.h"
#include "execute/run.h"

static wefft_status collect(const wefft_plan *plan, double *totals)
{
    EACH (const struct prepared_step, prepared, plan->executables->steps)
        for (size_t i = 0; i < prepared->step->passes.count; i++)
            if (prepared->launches[i].partials)
                TRY(reducer_collect(&plan->reducer, &prepared->launches[i], totals));
    return WEFFT_OK;
}

wefft_status plan_results(wefft_plan *plan, wefft_status status, double *sums, double *maxima)
{
    enum { MOST = WEFFT_MAX_REPORTS };
    const struct communicator *communicator = plan_communicator(plan);
    const wefft_pointwise *pointwise = &plan->spec.pointwise;
    double totals[2 * MOST] = {0}, added[2 * MOST] = {0}, largest[MOST] = {0};
    for (int i = 0; i < pointwise->maxima; i++)
        totals[pointwise->sums + i] = -INFINITY;
    TRY(plan_agree_to_start(plan, plan->spec.task, status, &(struct terms){0}));
    TRY(revocation_agree(&plan->context->transport, collect(plan, totals)));

    /* MPI does not say what its maximum makes of a NaN, so those are counted beside the sums. */
    for (int i = 0; i < pointwise->sums; i++)
        added[i] = totals[i];
    for (int i = 0; i < pointwise->maxima; i++) {
        largest[i] = totals[pointwise->sums + i];
        added[MOST + i] = isnan(largest[i]) != 0;
    }
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, added, 2 * MOST, MPI_DOUBLE, MPI_SUM, communicator->comm));
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, largest, MOST, MPI_DOUBLE, MPI_MAX, communicator->comm));
    for (int i = 0; i < pointwise->sums && sums; i++)
        sums[i] = added[i];
    for (int i = 0; i < pointwise->maxima && maxima; i++)
        maxima[i] = added[MOST + i] > 0 ? NAN : largest[i];
    return WEFFT_OK;
}
