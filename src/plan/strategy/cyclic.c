/* 1D with one exchange. Rank r holds x[r + P j], which is column r of the array seen as N/P x P.
 * It transforms that column, and the twiddled columns are dealt out row by row for P-point
 * transforms. Row k gives the modes k + m N/P, which all belong to rank k mod P if P divides N/P.
 */
#include "plan/strategy/four_step.h"
#include "plan/strategy/strategy.h"

static bool applies(const struct request *request)
{
    return request->shares_lines && request->spec->problem.order == WEFFT_CYCLIC &&
           request->spec->ranks > 1;
}

static void factorize(const struct request *request, struct factorization *factorization)
{
    const int ranks = request->spec->ranks;
    const int64_t n[2] = {request->spec->axis[0].n / ranks, ranks};
    const struct layout all = layout_whole(&request->spec->problem, 2, n);
    const struct matrix matrix = {
        {0, 1},
        {layout_cut(all, 1, ranks, 1), layout_swapped(layout_cut_cyclic(all, 0, ranks, 1), 0, 1)}};
    four_step(request, &matrix, 0, factorization);
}

const struct strategy strategy_cyclic = {applies, factorize};
