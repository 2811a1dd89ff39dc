/* Distributed 1D real transforms that need no convolution, with half the bytes in every exchange.
 * The columns are real, so only rows 0 to n0/2 go on to the second transform. Their modes above N/2
 * are the conjugates of the modes that the other rows would have given. */
#include "plan/strategy/axis.h"
#include "plan/strategy/strategy.h"
#include "problem/decomposition.h"
#include "tuning/radices.h"

static bool applies(const struct spec *spec)
{
    return spec->problem.ndim == 1 && spec->axis[0].transform == TRANSFORM_REAL &&
           spec->ranks > 1 && !axis_is_pruned(spec->axis) && radices_suffice(spec->axis[0].n);
}

static struct layout upper_half(const struct spec *spec, int axis)
{
    struct layout layout = decomposition_matrix(spec, spec->axis[0].n, axis);
    layout.n[0] = layout.n[0] / 2 + 1;
    return layout;
}

static wefft_status transform_columns(struct builder *builder, const struct task *task,
                                      const struct layout *columns)
{
    const int64_t n = columns->n[0];
    const struct axis column = {TRANSFORM_REAL, .n = n, .modes = n, .length = {n, n / 2 + 1}};
    return axis_transform(builder, 0, &column, task, false);
}

static wefft_status forward(const struct spec *spec, const struct task *task,
                            struct builder *builder, const struct layout *columns)
{
    const struct layout rows = upper_half(spec, 0);
    const struct layout all_rows = layout_hermitian(rows, columns->n[0], false);
    builder_fold_source(builder, columns->n[1], 1);
    builder_fold_result(builder, columns->n[0], 0);
    TRY(builder_move(builder, columns));
    TRY(transform_columns(builder, task, columns));
    TRY(builder_move(builder, &rows));
    TRY(builder_twiddle(builder, spec->axis[0].n, task->sign));
    TRY(builder_transform(builder, AXIS(1), task->sign));
    return builder_reinterpret(builder, &all_rows, FORMAT_COMPLEX);
}

static wefft_status backward(const struct spec *spec, const struct task *task,
                             struct builder *builder, const struct layout *columns)
{
    const struct layout all_rows = layout_hermitian(upper_half(spec, 0), columns->n[0], true);
    const struct layout half_columns = upper_half(spec, 1);
    builder_fold_source(builder, columns->n[0], 0);
    builder_fold_result(builder, columns->n[1], 1);
    TRY(builder_move(builder, &all_rows));
    builder_drop_hermitian_view(builder);
    TRY(builder_transform(builder, AXIS(1), task->sign));
    TRY(builder_move(builder, &half_columns));
    TRY(builder_twiddle(builder, spec->axis[0].n, task->sign));
    return transform_columns(builder, task, columns);
}

static wefft_status moves(const struct spec *spec, const struct task *task, struct builder *builder)
{
    const struct layout columns = decomposition_matrix(spec, spec->axis[0].n, 1);
    return (task->direction == WEFFT_FORWARD ? forward : backward)(spec, task, builder, &columns);
}

const struct strategy strategy_real_line = {applies, moves};
