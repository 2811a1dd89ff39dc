/* Plain 1D as a matrix with one row for each rank. The pieces of the first exchange are then runs
 * of the source, so messages need no packing. A CPU takes far longer lines in one pass than a GPU,
 * and would lose more than it gains. */
#include "plan/strategy/four_step.h"
#include "plan/strategy/strategy.h"

static bool applies(const struct request *request)
{
    const struct spec *spec = request->spec;
    if (!request->shares_lines || !request->to || spec->side[WEFFT_OUTPUT].view.kind == VIEW_DIGITS)
        return false;
    const struct formula formula = formula_of_axis(spec->axis, request->task);
    return request->context->messages && request->context->gpus_only &&
           formula_is_plain(&formula) && formula.length % ((int64_t)spec->ranks * spec->ranks) == 0;
}

static void factorize(const struct request *request, struct factorization *factorization)
{
    const int ranks = request->spec->ranks;
    const int64_t n[2] = {ranks, request->spec->axis[0].n / ranks};
    const struct layout all = layout_whole(&request->spec->problem, 2, n);
    const struct matrix matrix = {{0, 1},
                                  {layout_cut(all, 1, ranks, 1), layout_cut(all, 0, ranks, 1)}};
    four_step(request, &matrix, 0, factorization);
}

const struct strategy strategy_row_each = {applies, factorize};
