/* Several axes, or one on a single rank: transform the axes that are whole, and move on to pencils
 * or slabs in which others are. */
#include <string.h>

#include "base/integer.h"
#include "plan/strategy/axis.h"
#include "plan/strategy/strategy.h"
#include "problem/decomposition.h"

static bool applies(const struct spec *spec)
{
    (void)spec;
    return true;
}

static axis_set real_axis_of(const struct spec *spec)
{
    return spec->real_axis == NO_AXIS ? 0 : AXIS(spec->real_axis);
}

/* Axes with ops go first: a plain one can join the work that they leave pending. */
static wefft_status transform_axes(const struct spec *spec, const struct task *task,
                                   struct builder *builder, axis_set axes)
{
    const int real = spec->real_axis;
    const bool halves = axes & real_axis_of(spec);
    axis_set plain = 0;
    if (halves && task->direction == WEFFT_FORWARD)
        TRY(axis_real_to_complex(builder, real, spec->axis[real].n, task->sign));
    for (int axis = spec->problem.ndim - 1; axis >= 0; axis--) {
        if (axis == real || !(axes & AXIS(axis))) continue;
        const struct formula formula = formula_of_axis(&spec->axis[axis], task);
        if (formula_is_plain(&formula))
            plain |= AXIS(axis);
        else
            TRY(axis_apply(builder, axis, formula));
    }
    TRY(builder_transform(builder, plain, task->sign));
    if (halves && task->direction == WEFFT_BACKWARD)
        TRY(axis_complex_to_real(builder, real, spec->axis[real].n, task->sign, true));
    return WEFFT_OK;
}

/* The axes of `left` that can be done in a layout. The real axis must be the first forward, and the
 * last backward. */
static axis_set ready_axes(const struct spec *spec, const struct task *task, axis_set left,
                           const struct layout *layout)
{
    const axis_set whole = left & layout_whole_axes(layout), real = left & real_axis_of(spec);
    if (task->direction == WEFFT_FORWARD) return real & ~whole ? 0 : whole;
    return whole == left ? whole : whole & ~real;
}

/* A complex transform of one point changes nothing. */
static axis_set axes_with_work(const struct spec *spec)
{
    axis_set axes = 0;
    for (int k = 0; k < spec->problem.ndim; k++) {
        const struct axis *axis = &spec->axis[k];
        if (axis->transform != TRANSFORM_NONE &&
            (axis->transform != TRANSFORM_COMPLEX || axis->n > 1))
            axes |= AXIS(k);
    }
    return axes;
}

/* An exchange into the result would have to unpack its messages. If two axes are ready at the
 * start, one of them is better left for after that exchange. */
static axis_set axis_to_keep(const struct spec *spec, const struct builder *builder, axis_set axes)
{
    const axis_set at_start = axes & layout_whole_axes(builder_layout(builder));
    const axis_set at_end = axes & layout_whole_axes(builder_result(builder));
    const axis_set both = at_start & at_end;
    if (!builder_site(builder)->messages || spec->real_axis != NO_AXIS || both == 0 ||
        (at_start | at_end) == axes)
        return 0;
    const axis_set fastest = AXIS(bit_length(both) - 1);
    return at_start == fastest ? 0 : fastest;
}

/* The shares of `layout`, for the array as it now is. */
static struct layout as_present(const struct builder *builder, struct layout layout)
{
    const struct layout *present = builder_layout(builder);
    memcpy(layout.n, present->n, sizeof layout.n);
    return layout_packed(layout, present->storage.order);
}

static wefft_status moves(const struct spec *spec, const struct task *task, struct builder *builder)
{
    const bool retrace = task->direction == WEFFT_BACKWARD &&
                         (spec->problem.order == WEFFT_TRANSPOSED || spec->real_axis != NO_AXIS);
    const axis_set kept = axis_to_keep(spec, builder, axes_with_work(spec));
    axis_set left = axes_with_work(spec) & ~kept;

    /* Before any pencils, use the shares at hand; and go to the last shares if they will do. */
    for (int step = -1; step < ORIENTATIONS && left; step++) {
        struct layout next = step < 0 ? *builder_layout(builder) : *builder_result(builder);
        if (step >= 0 && ready_axes(spec, task, left, &next) != left)
            next = decomposition_pencils(decomposition_whole(spec, WEFFT_INPUT), spec->problem.grid,
                                         retrace ? ORIENTATIONS - 1 - step : step);
        next = as_present(builder, next);
        const axis_set ready = ready_axes(spec, task, left, &next);
        if (ready == 0) continue;
        TRY(builder_move(builder, &next));
        TRY(transform_axes(spec, task, builder, ready));
        left &= ~ready;
    }
    if (!kept) return WEFFT_OK;
    const struct layout last = as_present(builder, *builder_result(builder));
    TRY(builder_move(builder, &last));
    return transform_axes(spec, task, builder, kept);
}

const struct strategy strategy_by_axes = {applies, moves};
