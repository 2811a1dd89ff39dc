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

static axis_set axes_with(const struct spec *spec, enum transform transform)
{
    axis_set axes = 0;
    for (int k = 0; k < spec->problem.ndim; k++)
        if (spec->axis[k].transform == transform) axes |= AXIS(k);
    return axes;
}

/* A complex transform of one point changes nothing. */
static axis_set axes_with_work(const struct spec *spec)
{
    axis_set axes = axes_with(spec, TRANSFORM_REAL) | axes_with(spec, TRANSFORM_R2R);
    for (int k = 0; k < spec->problem.ndim; k++)
        if (spec->axis[k].transform == TRANSFORM_COMPLEX && spec->axis[k].n > 1) axes |= AXIS(k);
    return axes;
}

/* The factor by which the transform along an axis enlarges the array. */
static double growth(const struct spec *spec, const struct task *task, int axis)
{
    const int64_t *length = spec->axis[axis].length;
    return (double)length[task->result] / (double)length[task->source];
}

/* ---- Within one layout ---- */

static bool is_plain(const struct spec *spec, const struct task *task, int axis)
{
    const struct formula formula = formula_of_axis(&spec->axis[axis], task);
    return spec->axis[axis].transform == TRANSFORM_COMPLEX && formula_is_plain(&formula);
}

/* Whatever shrinks the array most goes first, so that no pass transforms zeros or modes that are
 * dropped. Among equals, axes with ops go first: a plain one can join the work that they leave
 * pending. */
static int next_axis(const struct spec *spec, const struct task *task, axis_set axes)
{
    int next = bit_length(axes) - 1;
    for (int axis = next - 1; axis >= 0; axis--) {
        if (!(axes & AXIS(axis))) continue;
        const double lead = growth(spec, task, next) - growth(spec, task, axis);
        if (lead > 0 || (lead == 0 && is_plain(spec, task, next) && !is_plain(spec, task, axis)))
            next = axis;
    }
    return next;
}

/* `last` says that only the last move follows. */
static wefft_status transform_axes(const struct spec *spec, const struct task *task,
                                   struct builder *builder, axis_set axes, bool last)
{
    const axis_set real = axes & axes_with(spec, TRANSFORM_REAL);
    while (axes) {
        const bool real_is_due = task->direction == WEFFT_FORWARD ? axes & real : axes == real;
        const int axis = real_is_due ? spec->real_axis : next_axis(spec, task, axes & ~real);
        TRY(axis_transform(builder, axis, &spec->axis[axis], task, last));
        axes &= ~AXIS(axis);
    }
    return WEFFT_OK;
}

/* ---- From layout to layout ---- */

/* An axis of which one point or mode is stored may be cut all the same. */
static axis_set whole_axes(const struct spec *spec, struct layout layout)
{
    for (int k = 0; k < spec->problem.ndim; k++)
        layout.n[k] = spec->axis[k].n;
    return layout_whole_axes(&layout);
}

/* The axes of `left` that can be done in a layout. Of the Fourier axes, the real one must be the
 * first forward, and the last backward. */
static axis_set ready_axes(const struct spec *spec, const struct task *task, axis_set left,
                           const struct layout *layout)
{
    const axis_set whole = left & whole_axes(spec, *layout);
    const axis_set real = left & axes_with(spec, TRANSFORM_REAL),
                   others = left & axes_with(spec, TRANSFORM_COMPLEX);
    if (task->direction == WEFFT_FORWARD) return real & ~whole ? whole & ~others : whole;
    return others & ~whole ? whole & ~real : whole;
}

/* The axes that wait for the result's shares: those that would make exchanges carry zeros. Else an
 * exchange into the result would have to unpack its messages; so if two axes are ready at the
 * start, one of them waits. */
static axis_set axes_that_wait(const struct spec *spec, const struct task *task,
                               const struct builder *builder, axis_set axes)
{
    const axis_set at_start = axes & whole_axes(spec, *builder_layout(builder));
    const axis_set at_end = axes & whole_axes(spec, *builder_result(builder));
    const axis_set real = axes_with(spec, TRANSFORM_REAL), both = at_start & at_end;
    const bool backward = task->direction == WEFFT_BACKWARD;
    axis_set growing = 0;
    for (int k = 0; k < spec->problem.ndim; k++)
        if (at_end & ~real & AXIS(k) && growth(spec, task, k) > 1) growing |= AXIS(k);
    if (real & ~at_end && backward) return 0;
    if (growing) return backward ? growing | real : growing;
    if (!builder_site(builder)->messages || real || both == 0 || (at_start | at_end) == axes)
        return 0;
    const int fastest = bit_length(both) - 1;
    return at_start == AXIS(fastest) || growth(spec, task, fastest) < 1 ? 0 : AXIS(fastest);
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
    const axis_set waiting = axes_that_wait(spec, task, builder, axes_with_work(spec));
    axis_set left = axes_with_work(spec) & ~waiting;

    /* Before any pencils, use the shares at hand; and go to the last shares if they will do. */
    for (int step = -1; step < ORIENTATIONS && left; step++) {
        struct layout next = step < 0 ? *builder_layout(builder) : *builder_result(builder);
        if (step >= 0 && ready_axes(spec, task, left, &next) != left)
            next = decomposition_pencils(decomposition_whole(spec, WEFFT_INPUT), spec->problem.grid,
                                         retrace ? ORIENTATIONS - 1 - step : step);
        next = as_present(builder, next);
        const axis_set ready = ready_axes(spec, task, left, &next);
        if (ready == 0) continue;
        left &= ~ready;
        TRY(builder_move(builder, &next));
        TRY(transform_axes(spec, task, builder, ready, !left && !waiting));
    }
    if (!waiting) return WEFFT_OK;
    const struct layout last = as_present(builder, *builder_result(builder));
    TRY(builder_move(builder, &last));
    return transform_axes(spec, task, builder, waiting, true);
}

const struct strategy strategy_by_axes = {applies, moves};
