/* A part whose lines are too long for one rank, in any number of dimensions. The first unused axis
 * serves as the second axis of the matrix, and all other axes may be cut to keep the ranks busy. */
#include "plan/strategy/balance.h"
#include "plan/strategy/four_step.h"
#include "plan/strategy/strategy.h"
#include "problem/factor.h"

bool strategy_balanced_line(const struct request *request, struct factorization *factorization)
{
    if (!request->shares_lines || !request->balanced) return false;
    const struct spec *spec = request->spec;
    const int64_t length = four_step_length(request), root = factor_near_root(length, spec->ranks);
    const int axis = axis_of(request->axes), first = request->from->view.kind == VIEW_DIGITS;
    struct matrix matrix = {.axis = {axis, spec->problem.ndim}};
    struct layout all = layout_folded(
        *request->from, view_folded(axis, 1, matrix.axis[!first], matrix.axis[first]));
    all.n[matrix.axis[0]] = root;
    all.n[matrix.axis[1]] = length / root;
    for (int i = 0; i < 2; i++)
        matrix.whole[i] = balance_layout(spec, &all, &request->from->subset, AXIS(matrix.axis[i]));
    four_step(request, NULL, &matrix, first, factorization);
    return true;
}
