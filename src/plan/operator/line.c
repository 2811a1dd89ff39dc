/* 1D on several ranks, or too long for one tile. The line passes for a matrix, as in three_step.h.
 * The function runs where the second transform leaves it, so nothing is put in order there. */
#include <math.h>

#include "plan/operator/round_trip.h"
#include "plan/pass/digits.h"
#include "plan/strategy/axis.h"
#include "plan/strategy/four_step.h"
#include "problem/decomposition.h"
#include "tuning/radices.h"

static bool starts_as_a_matrix(const struct spec *spec)
{
    return spec->side[WEFFT_INPUT].view.kind == VIEW_DIGITS;
}

bool round_trip_is_a_line(const struct spec *spec, const struct rank_context *context)
{
    const struct axis *axis = spec->axis;
    if (spec->problem.ndim != 1 || axis->transform == TRANSFORM_NONE) return false;
    if (spec->ranks > 1 || starts_as_a_matrix(spec)) return true;
    return axis->transform == TRANSFORM_COMPLEX && !axis_is_pruned(axis) &&
           radices_suffice(axis->n) && digits_choose(&context->config, axis->n, true).count > 1;
}

struct matrix {
    struct formula there, back;
    bool convolves, by_components;
    struct chirp there_chirp, back_chirp;
    struct layout whole[2];    /* the shares in which each axis is whole */
    int last;                  /* the axis of the middle */
    struct axis_form position; /* there */
    int64_t points;            /* there, up to the last that counts */
    int64_t closes;            /* of the gap among them */
};

/* Both ways must pad to the same length. */
static void convolve_alike(const struct spec *spec, struct matrix *matrix)
{
    struct formula *there = &matrix->there, *back = &matrix->back;
    there->inputs = back->outputs = max64(there->inputs, back->outputs);
    there->outputs = back->inputs = max64(there->outputs, back->inputs);
    matrix->there_chirp = formula_to_convolution(there, spec->ranks);
    matrix->back_chirp = formula_to_convolution(back, spec->ranks);
}

static struct matrix matrix_of(const struct spec *spec)
{
    struct matrix matrix = {.there = formula_of_axis(spec->axis, &spec->there),
                            .back = formula_of_axis(spec->axis, &spec->back),
                            .by_components = spec->axis[0].transform == TRANSFORM_R2R &&
                                             !spec_pointwise_is_real(spec)};
    const bool cyclic = spec->problem.order == WEFFT_CYCLIC && spec->ranks > 1;
    matrix.convolves = !cyclic && !radices_suffice(matrix.there.length);
    matrix.points = matrix.there.outputs;
    matrix.closes = matrix.there.out.closes;
    if (matrix.convolves) convolve_alike(spec, &matrix);
    for (int axis = 0; axis < 2; axis++)
        matrix.whole[axis] = decomposition_matrix(spec, matrix.there.length, 1 - axis);
    matrix.whole[1] = layout_swapped(matrix.whole[1], 0, 1);
    if (cyclic) {
        const int64_t n[2] = {matrix.there.length / spec->ranks, spec->ranks};
        const struct layout all = layout_whole(&spec->problem, 2, n);
        matrix.whole[0] = layout_cut(all, 1, spec->ranks, 1);
        matrix.whole[1] = layout_swapped(layout_cut_cyclic(all, 0, spec->ranks, 1), 0, 1);
    }

    const int64_t *n = matrix.whole[0].n;
    const struct axis_form by_rows = {.weight = {n[1], 1}}, by_columns = {.weight = {1, n[0]}};
    matrix.last = matrix.convolves || starts_as_a_matrix(spec) ? 0 : 1;
    matrix.position = matrix.last == 0 ? by_rows : by_columns;
    formula_see_as_matrix(&matrix.there, by_rows, matrix.position);
    formula_see_as_matrix(&matrix.back, matrix.position, by_rows);
    return matrix;
}

/* Only cyclic order has sides that the radices may not suffice for. */
static wefft_status transform(struct builder *builder, int axis, int sign)
{
    const int64_t n = builder_layout(builder)->n[axis];
    return radices_suffice(n) ? builder_transform(builder, AXIS(axis), sign)
                              : axis_apply(builder, axis, formula_complex(n, sign), n);
}

static wefft_status there(const struct spec *spec, struct builder *builder, struct halfway *halfway)
{
    const struct matrix matrix = matrix_of(spec);
    const struct formula *formula = &matrix.there;
    const int last = matrix.last, sign = matrix.convolves ? -formula->sign : formula->sign;
    if (!starts_as_a_matrix(spec)) {
        if (matrix.by_components) TRY(builder_split_components(builder));
        builder_fold_source(builder, matrix.whole[0].n[1], 1);
        TRY(builder_move(builder, &matrix.whole[0]));
        TRY(builder_add_load_op(builder, &formula->in));
    }
    if (matrix.convolves) {
        TRY(three_step_transform(spec, builder, formula->length, 0, formula->sign));
        TRY(three_step_filter(spec, builder, formula, matrix.there_chirp));
    }
    TRY(transform(builder, 1 - last, sign));
    TRY(builder_move(builder, &matrix.whole[last]));

    struct pointwise *pointwise = &halfway->pointwise;
    pointwise->position = matrix.position;
    pointwise->there = formula->out;
    pointwise->there.closes = matrix.closes;
    pointwise->back = matrix.back.in;
    pointwise->by_components = matrix.by_components;
    halfway->digits = true;
    halfway->table = *builder_layout(builder);
    halfway->table.n[last] = ceil_div(matrix.points, matrix.position.weight[last]);

    struct pointwise fused = *pointwise;
    fused.axis = last;
    fused.length = matrix.whole[0].n[last];
    fused.twiddle_order = formula->length;
    fused.there_sign = sign;
    fused.back_sign = matrix.back.sign;
    if (isfinite(pointwise_cost(&builder_context(builder)->config, &fused,
                                round_trip_runs_along(builder, last)))) {
        *pointwise = fused;
        return WEFFT_OK;
    }
    TRY(builder_twiddle(builder, formula->length, sign));
    return transform(builder, last, sign);
}

static wefft_status back(const struct spec *spec, struct builder *builder,
                         const struct pointwise *pointwise)
{
    const struct matrix matrix = matrix_of(spec);
    const struct formula *formula = &matrix.back;
    const int other = 1 - matrix.last;
    if (pointwise->axis == NO_AXIS) TRY(transform(builder, matrix.last, formula->sign));
    const struct layout next =
        layout_packed(matrix.whole[other], builder_layout(builder)->storage.order);
    TRY(builder_move(builder, &next));
    TRY(builder_twiddle(builder, formula->length, formula->sign));
    TRY(transform(builder, other, formula->sign));
    if (starts_as_a_matrix(spec)) return WEFFT_OK;

    if (matrix.convolves) TRY(three_step_convolve(spec, builder, formula, matrix.back_chirp));
    TRY(builder_add_store_op(builder, &formula->out, formula->result));
    if (matrix.by_components) builder_join_components(builder);
    builder_fold_result(builder, matrix.whole[0].n[1], 1);
    return WEFFT_OK;
}

const struct round_trip round_trip_line = {there, back};
