/* The axis passes for a matrix, as in three_step.h: columns, twiddle, rows. If that takes too much
 * room, the columns come to rest, and the modes are made in R rounds. Round r makes those that
 * leave r when divided by R. It cuts the columns once more, into R parts, keeps only mode r of the
 * transform across those, and so has 1/R of the array from its first pass on. */
#include "plan/parts/rounds.h"

#include <math.h>

#include "base/integer.h"
#include "plan/strategy/axes.h"
#include "plan/strategy/balance.h"
#include "plan/strategy/formula.h"
#include "problem/factor.h"
#include "tuning/radices.h"

struct matrix {
    int slow, fast, part; /* axes: the digits of the source's index, and what counts the parts */
    int64_t rows, columns, rounds, round;
    struct formula formula;
    bool by_components;   /* of complex values, which have nothing to do with those of a column */
    struct layout whole;  /* has the matrix's lengths */
    struct subset subset; /* on the other axes */
    struct layout columns_whole;
};

/* It needs two unused axes; kept modes that leave a gap, and cyclic shares, allow no rounds. */
bool long_axis_is_possible(const struct staging *staging, int axis)
{
    const struct spec *spec = staging->spec;
    const struct axis *what = &spec->axis[axis];
    const struct formula formula = formula_of_axis(what, staging->task);
    return spec->problem.ndim <= WEFFT_MAX_DIMS - 2 && spec->problem.order != WEFFT_CYCLIC &&
           radices_suffice(formula.length) &&
           (what->transform != TRANSFORM_COMPLEX || what->modes == what->n);
}

/* The least divisor of `n` from `wanted` on, or failing that the largest that is not too many. */
static int64_t divisor_from(const struct staging *staging, const struct matrix *matrix, int64_t n,
                            double wanted)
{
    int64_t most = 2 * stage_most_subsets(staging->context->ranks);
    for (int axis = 0; axis < AXES; axis++)
        most /= matrix->subset.step[axis];
    int64_t best = 1;
    for (int64_t divisor = 2; divisor <= most && (double)best < wanted; divisor++)
        if (n % divisor == 0) best = divisor;
    return best;
}

static struct layout shares_with_whole(const struct staging *staging, const struct matrix *matrix,
                                       int axis, const struct subset *subset)
{
    return balance_shares(&matrix->whole, subset, stage_free_axes(staging, 0) & ~AXIS(axis),
                          staging->context->ranks);
}

static struct subset with_class(struct subset subset, int axis, int64_t first, int64_t step)
{
    subset.first[axis] = (int32_t)first;
    subset.step[axis] = (int32_t)step;
    return subset;
}

/* ---- Moves ---- */

static wefft_status transform_rows(const struct staging *staging, const struct matrix *matrix,
                                   struct builder *builder)
{
    const struct formula *formula = &matrix->formula;
    const struct subset subset =
        with_class(matrix->subset, matrix->slow, matrix->round, matrix->rounds);
    const struct layout rows = shares_with_whole(staging, matrix, matrix->fast, &subset);
    TRY(builder_move(builder, &rows));
    TRY(builder_twiddle_axes(builder, matrix->slow, matrix->fast, formula->length, formula->sign));
    TRY(builder_transform(builder, AXIS(matrix->fast), formula->sign));
    TRY(builder_add_store_op(builder, &formula->out, formula->result));
    if (matrix->by_components) builder_join_components(builder);
    return WEFFT_OK;
}

static wefft_status all_at_once(const struct staging *staging, const void *state,
                                struct builder *builder)
{
    const struct matrix *matrix = state;
    if (matrix->by_components) TRY(builder_split_components(builder));
    TRY(builder_move(builder, &matrix->columns_whole));
    TRY(builder_add_load_op(builder, &matrix->formula.in));
    TRY(builder_transform(builder, AXIS(matrix->slow), matrix->formula.sign));
    return transform_rows(staging, matrix, builder);
}

static wefft_status one_round(const struct staging *staging, const void *state,
                              struct builder *builder)
{
    const struct matrix *matrix = state;
    const int sign = matrix->formula.sign;
    struct axis_op in = matrix->formula.in, keep = formula_keep_one(matrix->round),
                   rotation = formula_rotation(matrix->round, matrix->rows, sign);
    in.position.weight[matrix->part] = matrix->formula.length / matrix->rounds;
    keep.position.weight[matrix->part] = rotation.position.weight[matrix->slow] = 1;
    if (matrix->by_components) TRY(builder_split_components(builder));
    TRY(builder_add_load_op(builder, &in));
    TRY(builder_transform(builder, AXIS(matrix->part), sign));
    TRY(builder_add_store_op(builder, &keep, FORMAT_COMPLEX));
    builder_resize(builder, matrix->part, 1);
    TRY(builder_add_load_op(builder, &rotation));
    TRY(builder_transform(builder, AXIS(matrix->slow), sign));

    struct layout modes = *builder_layout(builder);
    modes.n[matrix->slow] = matrix->rows;
    modes.distribution.dealt =
        with_class(matrix->subset, matrix->slow, matrix->round, matrix->rounds);
    TRY(builder_reinterpret(builder, &modes, FORMAT_COMPLEX));
    return transform_rows(staging, matrix, builder);
}

/* ---- Rests ---- */

/* A side that is a matrix already has the digits on the right axes. */
static struct rest as_matrix(struct rest rest, int axis, int64_t length, int along, int across)
{
    if (rest.array.layout.view.kind != VIEW_DIGITS)
        rest.array.layout = layout_folded_along(rest.array.layout, axis, length, along, across);
    rest.array.access.folded = true;
    return rest;
}

static struct matrix matrix_of(const struct staging *staging, const struct stage *stage, int axis)
{
    const struct layout *from = &stage->from.array.layout;
    const enum format format = stage->from.array.access.format;
    const int unused = staging->spec->problem.ndim;
    const bool turned = from->view.kind == VIEW_DIGITS;
    struct matrix matrix = {.slow = turned ? unused : axis,
                            .fast = turned ? axis : unused,
                            .part = unused + 1,
                            .rounds = 1,
                            .formula = formula_of_axis(&staging->spec->axis[axis], staging->task),
                            .by_components = staging->spec->axis[axis].transform == TRANSFORM_R2R &&
                                             format != FORMAT_REAL,
                            .subset = stage->subsets};
    const int64_t length = matrix.formula.length,
                  root = factor_near_root(length, staging->context->ranks);
    matrix.rows = turned ? length / root : root;
    matrix.columns = length / matrix.rows;
    matrix.whole = layout_folded_along(*from, axis, matrix.columns, matrix.fast, matrix.slow);
    matrix.whole.n[matrix.slow] = matrix.rows;
    matrix.whole.n[matrix.fast] = matrix.columns;
    matrix.columns_whole = shares_with_whole(staging, &matrix, matrix.slow, &matrix.subset);

    struct axis_form in = {0}, out = {0};
    in.weight[matrix.slow] = matrix.columns;
    in.weight[matrix.fast] = out.weight[matrix.slow] = 1;
    out.weight[matrix.fast] = matrix.rows;
    formula_see_as_matrix(&matrix.formula, in, out);
    return matrix;
}

static double share_bytes(const struct staging *staging, const struct rest *rest)
{
    return balance_largest_volume(&rest->array.layout, staging->context->ranks) *
           (double)format_bytes(rest->array.access.format, staging->context->config.precision);
}

/* Only the rows that have inputs come to rest. They are the slowest, so that all rows, and then the
 * parts, can be seen with the same strides. */
static wefft_status fill_columns(const struct staging *staging, const struct matrix *matrix,
                                 int axis, const struct rest *from, double room,
                                 struct rest *columns)
{
    const enum format format =
        from->array.access.format == FORMAT_REAL ? FORMAT_REAL : FORMAT_COMPLEX;
    struct layout layout = layout_with_slowest(matrix->columns_whole, matrix->slow);
    layout.n[matrix->slow] = ceil_div(matrix->formula.inputs, matrix->columns);
    *columns = stage_rest_in(staging, BUFFER_HOME, &layout, format);

    const int64_t subsets =
        divisor_from(staging, matrix, matrix->columns, share_bytes(staging, from) / room);
    for (int64_t i = 0; i < subsets; i++) {
        const struct subset flat = with_class((struct subset){0}, axis, i, subsets),
                            along = with_class((struct subset){0}, matrix->fast, i, subsets);
        const struct rest source = as_matrix(stage_windowed(*from, &flat), axis, matrix->columns,
                                             matrix->fast, matrix->slow),
                          target = stage_windowed(*columns, &along);
        TRY(stage_add_subset(staging, &source, &target, 1, NULL, NULL));
    }
    layout.n[matrix->slow] = matrix->rows / matrix->rounds;
    layout.n[matrix->part] = matrix->rounds;
    columns->array.layout = layout_with_slowest(layout, matrix->part);
    return WEFFT_OK;
}

wefft_status long_axis_add(const struct staging *staging, const struct stage *stage, int axis,
                           double bytes)
{
    struct matrix matrix = matrix_of(staging, stage, axis);
    const struct rest from = stage_windowed(stage->from, &stage->subsets);
    struct rest source = as_matrix(from, axis, matrix.columns, matrix.fast, matrix.slow);
    const double doubled =
        (double)matrix.formula.length /
        (double)formula_of_whole_axis(&staging->spec->axis[axis], staging->task).length;
    if (bytes * doubled > staging->room) {
        /* The columns take from the room of each of the three buffers. */
        const double room =
            fmax(staging->room / 2, staging->room - share_bytes(staging, &from) / 3);
        matrix.rounds = divisor_from(staging, &matrix, matrix.rows, bytes * doubled / room);
        if (matrix.rounds > 1) TRY(fill_columns(staging, &matrix, axis, &from, room, &source));
    }
    for (; matrix.round < matrix.rounds; matrix.round++) {
        const struct subset modes = with_class(stage->subsets, axis, matrix.round, matrix.rounds);
        const struct rest to = as_matrix(stage_windowed(stage->to, &modes), axis, matrix.rows,
                                         matrix.slow, matrix.fast);
        TRY(stage_add_subset(staging, &source, &to, stage->scale,
                             matrix.rounds > 1 ? one_round : all_at_once, &matrix));
    }
    return WEFFT_OK;
}
