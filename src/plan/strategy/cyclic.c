/* 1D with one exchange. Rank r holds x[r + P j], which is column r of the array seen as N/P x P.
 * It transforms that column, and the twiddled columns are dealt out row by row for P-point
 * transforms. Row k gives the modes k + m N/P, which all belong to rank k mod P if P divides N/P.
 */
#include "plan/strategy/axis.h"
#include "plan/strategy/strategy.h"

static bool applies(const struct spec *spec)
{
    return spec->problem.order == WEFFT_CYCLIC && spec->ranks > 1 &&
           spec->axis[0].transform != TRANSFORM_NONE;
}

static wefft_status moves(const struct spec *spec, const struct task *task, struct builder *builder)
{
    const int64_t length = spec->axis[0].n, n[2] = {length / spec->ranks, spec->ranks};
    const struct layout whole = layout_whole(&spec->problem, 2, n);
    const struct layout columns = layout_cut(whole, 1, spec->ranks, 1);
    const struct layout rows = layout_swapped(layout_cut_cyclic(whole, 0, spec->ranks, 1), 0, 1);
    struct formula formula = formula_of_axis(spec->axis, task);
    formula_see_as_matrix(&formula, (struct axis_form){.weight = {n[1], 1}},
                          (struct axis_form){.weight = {1, n[0]}});
    builder_fold_source(builder, n[1], 1);
    builder_fold_result(builder, n[0], 0);
    TRY(builder_move(builder, &columns));
    if (formula.in.ops) TRY(builder_add_load_op(builder, &formula.in));
    TRY(axis_apply(builder, 0, formula_complex(n[0], task->sign), n[0]));
    TRY(builder_move(builder, &rows));
    TRY(builder_twiddle(builder, length, task->sign));
    TRY(axis_apply(builder, 1, formula_complex(n[1], task->sign), n[1]));
    return formula.out.ops ? builder_add_store_op(builder, &formula.out, FORMAT_COMPLEX) : WEFFT_OK;
}

const struct strategy strategy_cyclic = {applies, moves};
