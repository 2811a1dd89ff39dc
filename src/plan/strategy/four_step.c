/* Distributed 1D of any kind and length. Transposed order stops with whole rows k0 on each rank,
 * and its backward transform retraces the steps. A convolution goes there and back. */
#include "plan/strategy/four_step.h"

#include "problem/decomposition.h"
#include "tuning/radices.h"

wefft_status three_step_transform(const struct spec *spec, struct builder *builder, int64_t length,
                                  int first, int sign)
{
    struct layout second = decomposition_matrix(spec, length, first);
    if (first == 1) second = layout_packed(second, builder_layout(builder)->storage.order);
    TRY(builder_transform(builder, AXIS(first), sign));
    TRY(builder_move(builder, &second));
    TRY(builder_twiddle(builder, length, sign));
    return builder_transform(builder, AXIS(1 - first), sign);
}

static bool is_matrix(const struct spec *spec, wefft_side side)
{
    return spec->side[side].view.kind == VIEW_DIGITS;
}

static bool applies(const struct spec *spec)
{
    return spec->problem.ndim == 1 && spec->axis[0].transform != TRANSFORM_NONE &&
           (spec->ranks > 1 || is_matrix(spec, WEFFT_OUTPUT));
}

wefft_status three_step_filter(const struct spec *spec, struct builder *builder,
                               const struct formula *formula, struct chirp chirp)
{
    const struct layout rows = decomposition_matrix(spec, chirp.padded, 0);
    const struct box table = layout_box(&rows, builder_context(builder)->rank);
    struct axis_op filter = formula_filter(formula);
    filter.position = (struct axis_form){-table.range[0].start, {1, table.range[0].count}};
    TRY(builder_add_load_op(builder, &filter));
    return builder_use_table(builder, chirp);
}

wefft_status three_step_convolve(const struct spec *spec, struct builder *builder,
                                 const struct formula *formula, struct chirp chirp)
{
    TRY(three_step_filter(spec, builder, formula, chirp));
    return three_step_transform(spec, builder, chirp.padded, 1, -formula->sign);
}

/* With a row for each rank, the pieces of the first exchange are runs of the source, so messages
 * need no pass ahead of them. A CPU takes far longer lines in one pass, and so loses by it. */
static bool may_take_a_row_each(const struct spec *spec, const struct builder *builder,
                                const struct formula *formula)
{
    const struct rank_context *context = builder_context(builder);
    return context->messages && context->gpus_only && formula_is_plain(formula) &&
           !is_matrix(spec, WEFFT_OUTPUT) &&
           formula->length % ((int64_t)spec->ranks * spec->ranks) == 0;
}

static wefft_status with_a_row_each(const struct spec *spec, struct builder *builder, int sign)
{
    const int64_t length = spec->axis[0].n, n[2] = {spec->ranks, length / spec->ranks};
    const struct layout whole = layout_whole(&spec->problem, 2, n);
    const struct layout columns = layout_cut(whole, 1, spec->ranks, 1);
    const struct layout rows = layout_cut(whole, 0, spec->ranks, 1);
    builder_fold_source(builder, n[1], 1);
    builder_fold_result(builder, n[0], 0);
    TRY(builder_move(builder, &columns));
    TRY(builder_transform(builder, AXIS(0), sign));
    TRY(builder_move(builder, &rows));
    TRY(builder_twiddle(builder, length, sign));
    return builder_transform(builder, AXIS(1), sign);
}

static wefft_status moves(const struct spec *spec, const struct task *task, struct builder *builder)
{
    struct formula formula = formula_of_axis(&spec->axis[0], task);
    const bool convolves = !radices_suffice(formula.length);
    if (may_take_a_row_each(spec, builder, &formula))
        return with_a_row_each(spec, builder, formula.sign);
    const struct chirp chirp =
        convolves ? formula_to_convolution(&formula, spec->ranks) : (struct chirp){0};
    const struct layout columns = decomposition_matrix(spec, formula.length, 1);
    const int64_t n0 = columns.n[0], n1 = columns.n[1];
    const bool ends_in_columns = convolves || is_matrix(spec, task->source);
    const struct axis_form by_rows = {.weight = {n1, 1}}, by_columns = {.weight = {1, n0}};
    formula_see_as_matrix(&formula, by_rows, ends_in_columns ? by_rows : by_columns);
    if (is_matrix(spec, task->source)) {
        builder_fold_result(builder, n1, 1);
        TRY(three_step_transform(spec, builder, formula.length, 1, formula.sign));
        return formula.out.ops ? builder_add_store_op(builder, &formula.out, formula.result)
                               : WEFFT_OK;
    }

    const bool by_components =
        spec->axis[0].transform == TRANSFORM_R2R && builder_format(builder) == FORMAT_COMPLEX;
    if (by_components) TRY(builder_split_components(builder));
    builder_fold_source(builder, n1, 1);
    TRY(builder_move(builder, &columns));
    TRY(builder_add_load_op(builder, &formula.in));
    TRY(three_step_transform(spec, builder, formula.length, 0, formula.sign));
    if (convolves) TRY(three_step_convolve(spec, builder, &formula, chirp));
    TRY(builder_add_store_op(builder, &formula.out, formula.result));
    if (by_components) builder_join_components(builder);
    if (!is_matrix(spec, task->result))
        builder_fold_result(builder, convolves ? n1 : n0, convolves);
    return WEFFT_OK;
}

const struct strategy strategy_three_step = {applies, moves};
