/* Several axes, or one on a single rank. The way there transforms the axes that are whole, and
 * moves on to pencils in which others are. It ends wherever the last of them is, and leaves that
 * one to the middle. */
#include <math.h>

#include "plan/operator/round_trip.h"
#include "plan/strategy/axes.h"
#include "plan/strategy/formula.h"
#include "problem/decomposition.h"

/* ---- The layouts on the way ---- */

struct stops {
    struct layout layout[1 + ORIENTATIONS];
    axis_set axes[1 + ORIENTATIONS];
    int count;
};

/* An axis that is whole at the last stop too waits for it, if it would make exchanges carry zeros,
 * or if others are left to pack them. The middle then has more axes to choose from. */
static void postpone(const struct spec *spec, struct stops *stops)
{
    const struct task *there = &spec->there;
    const int last = stops->count - 1;
    axis_set may_wait = axes_whole(spec, stops->layout[last]) & ~axes_with(spec, TRANSFORM_REAL);
    if (there->direction == WEFFT_BACKWARD && axes_with(spec, TRANSFORM_REAL) & ~stops->axes[last])
        may_wait &= ~axes_with(spec, TRANSFORM_COMPLEX);
    for (int stop = 0; stop < last; stop++)
        for (int axis = spec->problem.ndim - 1; axis >= 0; axis--) {
            const double growth = axes_growth(spec, there, axis);
            if (!(stops->axes[stop] & may_wait & AXIS(axis)) || growth < 1 ||
                (growth == 1 && stops->axes[stop] == AXIS(axis)))
                continue;
            stops->axes[stop] &= ~AXIS(axis);
            stops->axes[last] |= AXIS(axis);
        }
}

/* `end` is the layout of `src` or of `dst`, whose shares are the same. */
static struct stops find_stops(const struct spec *spec, const struct layout *end)
{
    struct stops stops = {0};
    axis_set left = axes_with_work(spec);
    for (int step = -1; step < ORIENTATIONS && left; step++) {
        stops.layout[stops.count] = step < 0 ? *end : axes_pencils(spec, &spec->there, step);
        const axis_set ready = axes_ready(spec, &spec->there, left, &stops.layout[stops.count]);
        if (ready) stops.axes[stops.count++] = ready;
        left &= ~ready;
    }
    if (stops.count > 0) postpone(spec, &stops);
    return stops;
}

static wefft_status move_to(struct builder *builder, const struct layout *layout)
{
    const struct layout next = axes_as_present(builder, *layout);
    return builder_move(builder, &next);
}

/* ---- The middle ---- */

/* A join loads each mode twice, which no callback may. */
static bool takes_half_length(const struct spec *spec, int axis)
{
    const struct axis *what = &spec->axis[axis];
    return what->transform == TRANSFORM_REAL && spec->pointwise.side == WEFFT_INPUT &&
           what->n % 2 == 0 && what->n > 2 &&
           !(spec->task->load_callback && axes_with_work(spec) == AXIS(axis));
}

static struct pointwise pointwise_along(const struct spec *spec, int axis, bool complex,
                                        struct pointwise pointwise)
{
    const struct axis *what = &spec->axis[axis];
    const struct formula there = formula_of_axis(what, &spec->there),
                         back = formula_of_axis(what, &spec->back);
    pointwise.axis = axis;
    pointwise.position.weight[axis] = 1;
    pointwise.there_sign = there.sign;
    pointwise.back_sign = back.sign;
    pointwise.there = there.out;
    pointwise.back = back.in;
    pointwise.result = back.result;
    pointwise.half_length = takes_half_length(spec, axis);
    pointwise.by_components = what->transform == TRANSFORM_R2R && complex;
    pointwise.length = pointwise.half_length ? what->n / 2 : there.length;
    pointwise.load = pointwise.half_length ? formula_split_or_join(what, &spec->there) : there.in;
    pointwise.store = pointwise.half_length ? formula_split_or_join(what, &spec->back) : back.out;
    return pointwise;
}

/* Of the axes that may come last, the one that grows the array most, and of those the cheapest. */
static void choose_pointwise(const struct spec *spec, const struct builder *builder, axis_set axes,
                             struct pointwise *pointwise)
{
    const axis_set real = axes & axes_with(spec, TRANSFORM_REAL);
    const struct pointwise bare = *pointwise;
    double most_growth = 0, least_cost = INFINITY;
    if (real && axes != real) axes = spec->there.direction == WEFFT_BACKWARD ? real : axes & ~real;
    for (int axis = 0; axis < spec->problem.ndim; axis++) {
        if (!(axes & AXIS(axis))) continue;
        const struct pointwise trial =
            pointwise_along(spec, axis, !spec_pointwise_is_real(spec), bare);
        const double growth = axes_growth(spec, &spec->there, axis);
        const double cost = pointwise_cost(&builder_context(builder)->config, &trial,
                                           round_trip_runs_along(builder, axis));
        if (isinf(cost) || growth < most_growth || (growth == most_growth && cost >= least_cost))
            continue;
        most_growth = growth;
        least_cost = cost;
        *pointwise = trial;
    }
}

static axis_set axis_of(const struct pointwise *pointwise)
{
    return pointwise->axis == NO_AXIS ? 0 : AXIS(pointwise->axis);
}

/* ---- There and back ---- */

static wefft_status there(const struct spec *spec, struct builder *builder, struct halfway *halfway)
{
    const struct stops stops = find_stops(spec, &spec->side[WEFFT_INPUT]);
    struct pointwise *pointwise = &halfway->pointwise;
    for (int stop = 0; stop < stops.count; stop++) {
        if (stops.axes[stop] == 0) continue;
        TRY(move_to(builder, &stops.layout[stop]));
        if (stop == stops.count - 1) choose_pointwise(spec, builder, stops.axes[stop], pointwise);
        TRY(axes_transform(spec, &spec->there, builder, stops.axes[stop] & ~axis_of(pointwise),
                           false));
    }
    halfway->table = *builder_layout(builder);
    if (pointwise->axis != NO_AXIS)
        halfway->table.n[pointwise->axis] =
            spec->axis[pointwise->axis].length[spec->pointwise.side];
    return WEFFT_OK;
}

static wefft_status back(const struct spec *spec, struct builder *builder,
                         const struct pointwise *pointwise)
{
    const struct stops stops = find_stops(spec, &spec->side[WEFFT_OUTPUT]);
    axis_set left = axes_with_work(spec) & ~axis_of(pointwise);

    /* Reals are taken in pairs only as they lie in memory. */
    if (left && pointwise->axis == NO_AXIS) TRY(builder_flush(builder));
    for (int stop = stops.count - 1; left; stop--) {
        const axis_set axes = stops.axes[stop] & left;
        if (axes == 0) continue;
        left &= ~axes;
        TRY(move_to(builder, &stops.layout[stop]));
        TRY(axes_transform(spec, &spec->back, builder, axes, !left));
    }
    return WEFFT_OK;
}

const struct round_trip round_trip_by_axes = {there, back};
