/* Distributed 1D of any kind and length. Transposed order stops with whole rows k0 on each rank,
 * and its backward transform retraces the steps. A convolution goes there and back. */
#include "plan/strategy/three_step.h"

#include "plan/factor.h"
#include "plan/formula.h"

struct layout three_step_matrix(const struct spec *spec, int64_t length, int axis)
{
    const int64_t n0 = factor_near_root(length, spec->ranks), n[2] = {n0, length / n0};
    return layout_swapped(layout_cut(layout_whole(&spec->problem, 2, n), axis, spec->ranks, 1), 0,
                          1);
}

wefft_status three_step_lay_out_blocks(struct spec *spec)
{
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        spec->side[side] = layout_cut(spec_whole_side(spec, side), 0, spec->ranks, 1);
    return WEFFT_OK;
}

void three_step_fold_start(struct builder *builder, int64_t fold, int axis)
{
    builder->held = layout_folded(builder->held, fold, axis);
    builder->layout = layout_folded(builder->layout, fold, axis);
}

wefft_status three_step_transform(const struct spec *spec, struct builder *builder, int64_t length,
                                  int first)
{
    struct layout second = three_step_matrix(spec, length, first);
    if (first == 1) second = layout_packed(second, builder->layout.order);
    TRY(builder_transform(builder, AXIS(first)));
    TRY(builder_move(builder, &second));
    TRY(builder_twiddle(builder, length));
    return builder_transform(builder, AXIS(1 - first));
}

/* A length that is not smooth has no useful factors; its spectrum is a single column. */
static bool stops_transposed(const wefft_problem *problem)
{
    return problem->order == WEFFT_TRANSPOSED && factor_is_smooth(problem->n[0]);
}

static bool applies(const wefft_problem *problem, int ranks)
{
    return problem->ndim == 1 && (ranks > 1 || stops_transposed(problem));
}

static wefft_status lay_out(struct spec *spec)
{
    TRY(three_step_lay_out_blocks(spec));
    if (!stops_transposed(&spec->problem)) return WEFFT_OK;
    spec->side[WEFFT_OUTPUT] = layout_swapped(three_step_matrix(spec, spec->problem.n[0], 0), 0, 1);
    spec->side[WEFFT_OUTPUT].digit_reversed = true;
    return WEFFT_OK;
}

/* From the spectrum of the padded input, to the convolution in the input's own matrix. */
static wefft_status convolve(const struct spec *spec, struct builder *builder,
                             const struct formula *formula, struct chirp chirp)
{
    const struct layout rows = three_step_matrix(spec, chirp.padded, 0);
    const struct patch table = layout_patch(&rows, builder->site->rank);
    struct ride_along filter = formula_filter(formula);
    filter.position = (struct axis_form){-table.range[0].start, {1, table.range[0].count}};
    TRY(builder_ride_in(builder, &filter));
    TRY(builder_use_table(builder, chirp));
    builder->sign = -formula->sign;
    return three_step_transform(spec, builder, chirp.padded, 1);
}

static wefft_status build(const struct spec *spec, wefft_direction direction,
                          struct builder *builder)
{
    struct formula formula = formula_of_axis(&spec->problem, 0, direction);
    const bool convolves = !factor_is_smooth(formula.length);
    const struct chirp chirp =
        convolves ? formula_to_convolution(&formula, spec->ranks) : (struct chirp){0};
    const struct layout columns = three_step_matrix(spec, formula.length, 1);
    const int64_t n0 = columns.n[0], n1 = columns.n[1];
    struct layout *end = &builder->end.layout;
    builder->sign = formula.sign;
    if (stops_transposed(&spec->problem) && direction == WEFFT_BACKWARD) {
        *end = layout_folded(*end, n1, 1);
        return three_step_transform(spec, builder, formula.length, 1);
    }

    formula.in.position = (struct axis_form){.weight = {n1, 1}};
    formula.out.position = convolves ? formula.in.position : (struct axis_form){.weight = {1, n0}};
    three_step_fold_start(builder, n1, 1);
    TRY(builder_move(builder, &columns));
    TRY(builder_ride_in(builder, &formula.in));
    TRY(three_step_transform(spec, builder, formula.length, 0));
    if (convolves) TRY(convolve(spec, builder, &formula, chirp));
    builder_ride_out(builder, &formula.out, formula.result);
    if (!stops_transposed(&spec->problem))
        *end = layout_folded(*end, convolves ? n1 : n0, convolves);
    return WEFFT_OK;
}

const struct strategy strategy_three_step = {applies, lay_out, build};
