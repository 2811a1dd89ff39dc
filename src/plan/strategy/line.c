/* 1D of any kind and length, as a nearly square matrix. Transposed order stops with whole rows on
 * each rank, and its backward transform starts from there. */
#include "plan/strategy/four_step.h"
#include "plan/strategy/strategy.h"

bool strategy_line(const struct request *request, struct factorization *factorization)
{
    if (!request->shares_lines) return false;
    const int64_t length = four_step_length(request);
    struct matrix matrix = four_step_square(request->spec, length);

    /* An operator's function runs on the rows, unless it follows a convolution. They had better be
     * contiguous then, since a tile holds a row of every field. */
    if (!request->to && length == formula_of_axis(request->spec->axis, request->task).length)
        matrix.whole[1] = layout_swapped(matrix.whole[1], 0, 1);
    four_step(request, NULL, &matrix, request->from->view.kind == VIEW_DIGITS, factorization);
    return true;
}
