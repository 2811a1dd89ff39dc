/* Distributed 1D real transforms of a smooth length, with half the bytes in every exchange. The
 * columns are real, so only rows 0 to n0/2 go on to the second transform. Their modes above N/2 are
 * the conjugates of the modes that the other rows would have given. */
#include "plan/axis.h"
#include "plan/factor.h"
#include "plan/strategy/three_step.h"

static bool applies(const wefft_problem *problem, int ranks)
{
    return problem->kind == WEFFT_R2C && problem->ndim == 1 && ranks > 1 &&
           factor_is_smooth(problem->n[0]);
}

static struct layout upper_half(const struct spec *spec, int axis)
{
    struct layout layout = three_step_matrix(spec, spec->problem.n[0], axis);
    layout.n[0] = layout.n[0] / 2 + 1;
    return layout;
}

static wefft_status forward(const struct spec *spec, struct builder *builder,
                            const struct layout *columns)
{
    struct terminal rows = {upper_half(spec, 0), {.format = FORMAT_COMPLEX}};
    three_step_fold_start(builder, columns->n[1], 1);
    TRY(builder_move(builder, columns));
    TRY(axis_real_to_complex(builder, 0, columns->n[0]));
    TRY(builder_move(builder, &rows.layout));
    TRY(builder_twiddle(builder, spec->problem.n[0]));
    TRY(builder_transform(builder, AXIS(1)));
    TRY(builder_settle(builder, rows.layout.order));
    rows.layout.reflected = columns->n[0];
    builder_start(builder, &rows);
    builder->end.layout = layout_folded(builder->end.layout, columns->n[0], 0);
    return WEFFT_OK;
}

static wefft_status backward(const struct spec *spec, struct builder *builder,
                             const struct layout *columns)
{
    struct layout rows = upper_half(spec, 0);
    const struct layout half_columns = upper_half(spec, 1);
    rows.reflected = columns->n[0];
    rows.twice = true;
    three_step_fold_start(builder, columns->n[0], 0);
    TRY(builder_move(builder, &rows));
    builder->held.reflected = builder->layout.reflected = 0;
    TRY(builder_transform(builder, AXIS(1)));
    TRY(builder_move(builder, &half_columns));
    TRY(builder_twiddle(builder, spec->problem.n[0]));
    TRY(axis_complex_to_real(builder, 0, columns->n[0], false));
    builder->end.layout = layout_folded(builder->end.layout, columns->n[1], 1);
    return WEFFT_OK;
}

static wefft_status build(const struct spec *spec, wefft_direction direction,
                          struct builder *builder)
{
    const struct layout columns = three_step_matrix(spec, spec->problem.n[0], 1);
    return (direction == WEFFT_FORWARD ? forward : backward)(spec, builder, &columns);
}

const struct strategy strategy_real_line = {applies, three_step_lay_out_blocks, build};
