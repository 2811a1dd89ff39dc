/* 1D with one exchange. Rank r holds x[r + P j], which is column r of the array seen as N/P x P.
 * After the columns, the rows are dealt out cyclically for P-point transforms. Row k gives the
 * modes k + m N/P, which all belong to rank k mod P if P divides N/P. */
#include "plan/strategy/four_step.h"
#include "plan/strategy/strategy.h"

bool strategy_cyclic(const struct request *request, struct factorization *factorization)
{
    const int ranks = request->spec->ranks;
    if (!request->shares_lines || request->spec->problem.order != WEFFT_CYCLIC || ranks == 1)
        return false;
    struct matrix matrix = four_step_matrix(request->spec, request->spec->axis[0].n / ranks, ranks);
    matrix.whole[1] = layout_swapped(layout_cut_cyclic(matrix.whole[1], 0, ranks, 1), 0, 1);
    four_step(request, NULL, &matrix, 0, factorization);
    return true;
}
