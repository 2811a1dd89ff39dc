#include "plan/strategy/axes.h"

#include "plan/strategy/formula.h"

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

void axes_resize(const struct spec *spec, const struct task *task, axis_set axes,
                 struct layout *layout)
{
    for (int k = 0; k < spec->problem.ndim; k++)
        if (axes & AXIS(k)) layout->n[k] = spec->axis[k].length[task->result];
}

bool axes_is_plain(const struct spec *spec, const struct task *task, int axis)
{
    const struct formula formula = formula_of_axis(&spec->axis[axis], task);
    return spec->axis[axis].transform == TRANSFORM_COMPLEX && formula_is_plain(&formula);
}

/* ---- Order ---- */

/* `real_leads` says that the real axis, if there is one, comes before the others. */
static axis_set leading(const struct spec *spec, axis_set axes, bool real_leads)
{
    const axis_set real = axes & axes_with(spec, TRANSFORM_REAL);
    return real == 0 || real == axes ? axes : real_leads ? real : axes & ~real;
}

axis_set axes_may_come_first(const struct spec *spec, const struct task *task, axis_set axes)
{
    return leading(spec, axes, task->direction == WEFFT_FORWARD);
}

axis_set axes_may_come_last(const struct spec *spec, const struct task *task, axis_set axes)
{
    return leading(spec, axes, task->direction == WEFFT_BACKWARD);
}

int axes_growing_most(const struct spec *spec, axis_set axes, const struct layout *layout)
{
    int best = NO_AXIS;
    axes = axes_may_come_last(spec, &spec->there, axes);
    for (int place = AXES - 1; place >= 0; place--) {
        const int axis = layout->storage.order[place];
        const double most = best == NO_AXIS ? 1 : axes_growth(spec, &spec->there, best);
        if (axes & AXIS(axis) && axes_growth(spec, &spec->there, axis) > most) best = axis;
    }
    return best;
}

static bool is_slower(const struct layout *layout, int axis, int other)
{
    const int *place = layout->storage.order;
    while (*place != axis && *place != other)
        place++;
    return *place == axis;
}

/* The axis that shrinks the array most goes first, so that no pass transforms zeros, or modes that
 * are dropped later. Of two that resize alike, the slower in memory is done while the array is
 * larger, since that pass can work in place. Otherwise an axis with ops goes before a plain one,
 * which can then share its last pass. */
static bool goes_ahead(const struct spec *spec, const struct task *task,
                       const struct layout *layout, int axis, int other)
{
    const double growth = axes_growth(spec, task, axis), others = axes_growth(spec, task, other);
    if (growth != others) return growth < others;
    if (growth != 1) return is_slower(layout, axis, other) == (growth < 1);
    return axes_is_plain(spec, task, other) && !axes_is_plain(spec, task, axis);
}

int axes_next(const struct spec *spec, const struct task *task, axis_set axes,
              const struct layout *layout)
{
    int next = NO_AXIS;
    axes = axes_may_come_first(spec, task, axes);
    for (int axis = spec->problem.ndim - 1; axis >= 0; axis--)
        if (axes & AXIS(axis) && (next == NO_AXIS || goes_ahead(spec, task, layout, axis, next)))
            next = axis;
    return next;
}

/* This goes by the transform's lengths, as an axis that stores one point or mode may be cut. */
axis_set axes_whole(const struct spec *spec, struct layout layout)
{
    for (int k = 0; k < spec->problem.ndim; k++)
        layout.n[k] = spec->axis[k].n;
    return layout_whole_axes(&layout);
}

axis_set axes_ready(const struct spec *spec, const struct task *task, axis_set left,
                    const struct layout *layout)
{
    const axis_set whole = left & axes_whole(spec, *layout);
    const axis_set real = left & axes_with(spec, TRANSFORM_REAL),
                   others = left & axes_with(spec, TRANSFORM_COMPLEX);
    if (task->direction == WEFFT_FORWARD) return real & ~whole ? whole & ~others : whole;
    return others & ~whole ? whole & ~real : whole;
}
