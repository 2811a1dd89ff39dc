/* Plain 1D as a matrix with one row for each rank. The pieces of the first exchange are then runs
 * of the source, so messages need no packing. A CPU takes far longer lines in one pass than a GPU,
 * and would lose more than it gains. So would a plan that overlaps, which cannot split a single
 * row. */
#include "plan/strategy/axes.h"
#include "plan/strategy/four_step.h"
#include "plan/strategy/strategy.h"

bool strategy_row_each(const struct request *request, struct factorization *factorization)
{
    const struct rank_context *context = request->context;
    const struct spec *spec = request->spec;
    const int64_t ranks = spec->ranks, n = spec->axis[0].n;
    if (!request->shares_lines || !request->to ||
        spec->side[WEFFT_OUTPUT].view.kind == VIEW_DIGITS || !context->messages ||
        !context->gpus_only || context->overlaps || !axes_is_plain(spec, request->task, 0) ||
        n % (ranks * ranks) != 0)
        return false;
    const struct matrix matrix = four_step_matrix(spec, ranks, n / ranks);
    four_step(request, NULL, &matrix, 0, factorization);
    return true;
}
