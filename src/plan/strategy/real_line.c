/* Real 1D transforms that need no convolution, with half the bytes in every exchange. The columns
 * are real, so only rows 0 to n0/2 go on to the second transform. Their modes above N/2 are the
 * conjugates of the modes that the other rows would have given. */
#include "plan/strategy/four_step.h"
#include "plan/strategy/strategy.h"
#include "tuning/radices.h"

bool strategy_real_line(const struct request *request, struct factorization *factorization)
{
    const struct axis *axis = request->spec->axis;
    if (!request->shares_lines || !request->to || axis->transform != TRANSFORM_REAL ||
        axis_is_pruned(axis) || !radices_suffice(axis->n))
        return false;
    const bool backward = request->task->direction == WEFFT_BACKWARD;
    const struct formula formula = formula_of_hermitian(axis, request->task);
    const struct matrix matrix = four_step_square(request->spec, axis->n);
    const int64_t n0 = matrix.whole[0].n[0];
    four_step(request, &formula, &matrix, backward, factorization);

    struct subtransform *columns = &factorization->at[backward],
                        *rows = &factorization->at[!backward];
    columns->factor.real = true;
    columns->keeps_order = false;
    rows->layout.n[0] = n0 / 2 + 1;
    if (backward) {
        columns->layout.n[0] = n0 / 2 + 1;
        rows->layout = layout_hermitian(rows->layout, n0, true);
    } else {
        rows->factor.seen_as = layout_hermitian(rows->layout, n0, false);
    }
    return true;
}
