/* 1D with one exchange. Rank r of P holds the elements r + P j. Seen as a matrix of n0 x n1, where
 * P divides n1, those are every P-th column. After the columns, the rows are dealt out cyclically
 * too. Row k gives the modes k + m n0, which all belong to rank k mod P if P divides n0. */
#include "plan/pass/digits.h"
#include "plan/strategy/four_step.h"
#include "plan/strategy/strategy.h"
#include "tuning/radices.h"

/* With one column on each rank, a whole pass does only P-point transforms. Longer rows can save
 * that pass. The candidates are the last digits into which one rank would cut the line.
 *
 * The ranks' pieces then interleave where they arrive, so messages would need a pass to unpack
 * them. And a CPU deals out the elements of a long line so slowly that it gains nothing. */
static int64_t choose_row_length(const struct request *request)
{
    const struct rank_context *context = request->context;
    const struct kernel_config *config = &context->config;
    const int64_t n = request->spec->axis[0].n, ranks = request->spec->ranks;
    if (!request->to || request->in_place || context->mixed || context->messages ||
        config->tuning.vectors || !radices_suffice(n))
        return ranks;
    const struct digits whole = digits_choose(config, n, true);
    double least =
        digits_choose(config, n / ranks, true).cost + digits_choose(config, ranks, false).cost;
    int64_t best = ranks, last_digits = 1;
    for (int i = whole.count - 1; i > 0; i--) {
        last_digits *= whole.length[i];

        /* The ranks must divide both n1 and n / n1. */
        const int64_t columns_per_rank = last_digits / common_divisor(last_digits, ranks);
        const int64_t n1 = ranks * common_divisor(n / ranks / ranks, columns_per_rank);
        const double cost =
            digits_choose(config, n / n1, false).cost + digits_choose(config, n1, false).cost;
        if (cost >= least) continue;
        least = cost;
        best = n1;
    }
    return best;
}

bool strategy_cyclic(const struct request *request, struct factorization *factorization)
{
    const int ranks = request->spec->ranks;
    if (!request->shares_lines || request->spec->problem.order != WEFFT_CYCLIC || ranks == 1)
        return false;
    const int64_t n1 = choose_row_length(request);
    struct matrix matrix = four_step_matrix(request->spec, request->spec->axis[0].n / n1, n1);
    if (n1 > ranks) matrix.whole[0] = layout_cut_cyclic(matrix.whole[0], 1, ranks, 1);
    matrix.whole[1] = layout_swapped(layout_cut_cyclic(matrix.whole[1], 0, ranks, 1), 0, 1);
    four_step(request, NULL, &matrix, 0, factorization);
    return true;
}
