#include "plan/strategy/axes.h"

#include <string.h>

#include "plan/inplace/axis.h"
#include "plan/strategy/axis.h"
#include "problem/decomposition.h"

axis_set axes_with(const struct spec *spec, enum transform transform)
{
    axis_set axes = 0;
    for (int k = 0; k < spec->problem.ndim; k++)
        if (spec->axis[k].transform == transform) axes |= AXIS(k);
    return axes;
}

/* A complex transform of one point changes nothing. */
axis_set axes_with_work(const struct spec *spec)
{
    axis_set axes = axes_with(spec, TRANSFORM_REAL) | axes_with(spec, TRANSFORM_R2R);
    for (int k = 0; k < spec->problem.ndim; k++)
        if (spec->axis[k].transform == TRANSFORM_COMPLEX && spec->axis[k].n > 1) axes |= AXIS(k);
    return axes;
}

double axes_growth(const struct spec *spec, const struct task *task, int axis)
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

static bool is_slower(const struct layout *layout, int axis, int other)
{
    const int *place = layout->storage.order;
    while (*place != axis && *place != other)
        place++;
    return *place == axis;
}

/* Whatever shrinks the array most goes first, so that no pass transforms zeros or modes that are
 * dropped. Among equals, the slowest in memory is resized while the array is at its largest, which
 * it can be in place. Else axes with ops go first: a plain one can join the work that they leave
 * pending. */
static bool goes_ahead(const struct spec *spec, const struct task *task,
                       const struct layout *layout, int axis, int other)
{
    const double growth = axes_growth(spec, task, axis), others = axes_growth(spec, task, other);
    if (growth != others) return growth < others;
    if (growth != 1) return is_slower(layout, axis, other) == (growth < 1);
    return is_plain(spec, task, other) && !is_plain(spec, task, axis);
}

static int next_axis(const struct spec *spec, const struct task *task, const struct layout *layout,
                     axis_set axes)
{
    int next = 0;
    bool found = false;
    for (int axis = spec->problem.ndim - 1; axis >= 0; axis--) {
        if (!(axes & AXIS(axis))) continue;
        if (!found || goes_ahead(spec, task, layout, axis, next)) next = axis;
        found = true;
    }
    return next;
}

wefft_status axes_transform(const struct spec *spec, const struct task *task,
                            struct builder *builder, axis_set axes, bool last)
{
    const axis_set real = axes & axes_with(spec, TRANSFORM_REAL);
    while (axes) {
        const bool real_is_due = task->direction == WEFFT_FORWARD ? axes & real : axes == real;
        const int axis = real_is_due ? spec->real_axis
                                     : next_axis(spec, task, builder_layout(builder), axes & ~real);
        TRY(builder_is_in_place(builder) && !is_plain(spec, task, axis)
                ? in_place_transform_axis(spec, task, builder, axis, last && axes == AXIS(axis))
                : axis_transform(builder, axis, &spec->axis[axis], task, last));
        axes &= ~AXIS(axis);
    }
    return WEFFT_OK;
}

/* ---- From layout to layout ---- */

/* An axis of which one point or mode is stored may be cut all the same. */
axis_set axes_whole(const struct spec *spec, struct layout layout)
{
    for (int k = 0; k < spec->problem.ndim; k++)
        layout.n[k] = spec->axis[k].n;
    return layout_whole_axes(&layout);
}

/* Of the Fourier axes, the real one must be the first forward, and the last backward. */
axis_set axes_ready(const struct spec *spec, const struct task *task, axis_set left,
                    const struct layout *layout)
{
    const axis_set whole = left & axes_whole(spec, *layout);
    const axis_set real = left & axes_with(spec, TRANSFORM_REAL),
                   others = left & axes_with(spec, TRANSFORM_COMPLEX);
    if (task->direction == WEFFT_FORWARD) return real & ~whole ? whole & ~others : whole;
    return others & ~whole ? whole & ~real : whole;
}

struct layout axes_as_present(const struct builder *builder, struct layout layout)
{
    const struct layout *present = builder_layout(builder);
    memcpy(layout.n, present->n, sizeof layout.n);
    return layout_packed(layout, present->storage.order);
}

struct layout axes_pencils(const struct spec *spec, const struct task *task, int step)
{
    const bool retrace = task->direction == WEFFT_BACKWARD &&
                         (spec->problem.order == WEFFT_TRANSPOSED || spec->real_axis != NO_AXIS);
    return decomposition_pencils(decomposition_whole(spec, WEFFT_INPUT), spec->problem.grid,
                                 retrace ? ORIENTATIONS - 1 - step : step);
}
