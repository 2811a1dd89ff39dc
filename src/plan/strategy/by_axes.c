/* Transform the axes that are whole, move to a layout in which others are, and so on. Whole
 * problems, parts and operators all choose their layouts here. */
#include <string.h>

#include "plan/strategy/axes.h"
#include "plan/strategy/balance.h"
#include "plan/strategy/strategy.h"
#include "problem/decomposition.h"

/* ---- The next layout ---- */

/* The boxes of `layout`, for an array with the lengths of `present`. */
static struct layout with_lengths_of(const struct layout *present, struct layout layout)
{
    memcpy(layout.n, present->n, sizeof layout.n);
    return layout;
}

/* Makes as many of the axes whole as it can without idling ranks. The result's own layout is taken
 * if it is nearly as good, as that saves an exchange. */
static struct layout balanced(const struct request *request, const struct layout *present,
                              axis_set left)
{
    static const double tolerance = 1.1;
    const struct spec *spec = request->spec;
    const struct subset *subset = &request->from->subset;
    axis_set whole = AXIS(axis_of(axes_may_come_first(spec, request->task, left)));
    struct layout best = balance_layout(spec, present, subset, whole);
    const double enough = tolerance * balance_largest_volume(&best, spec->ranks);
    for (int axis = AXES - 1; axis >= 0; axis--) {
        if (!(left & ~whole & AXIS(axis))) continue;
        const struct layout more = balance_layout(spec, present, subset, whole | AXIS(axis));
        if (balance_largest_volume(&more, spec->ranks) > enough) continue;
        best = more;
        whole |= AXIS(axis);
    }
    const struct layout last = with_lengths_of(present, *request->to);
    const bool suffices =
        !(left & ~axes_whole(spec, last)) && balance_largest_volume(&last, spec->ranks) <= enough;
    return suffices ? last : best;
}

/* `turn` counts the layouts that have been tried. A backward transform that ends with a real axis,
 * or starts in transposed order, tries the pencils in the opposite order. */
static struct layout next_layout(const struct request *request, const struct layout *present,
                                 axis_set left, int turn)
{
    const struct spec *spec = request->spec;
    const bool reversed = request->task->direction == WEFFT_BACKWARD &&
                          (spec->problem.order == WEFFT_TRANSPOSED || spec->real_axis != NO_AXIS);
    if (request->balanced) return balanced(request, present, left);
    if (request->to && axes_ready(spec, request->task, left, request->to) == left)
        return with_lengths_of(present, *request->to);
    const struct layout whole = with_lengths_of(present, decomposition_whole(spec, WEFFT_INPUT));
    return decomposition_pencils(whole, spec->problem.grid,
                                 reversed ? ORIENTATIONS - 1 - turn : turn);
}

/* ---- Axes that are better done late ---- */

/* The axes that wait for the result's layout. An axis that grows does, or exchanges would carry its
 * zeros. Failing those, if messages are used and two axes are whole at the start, one of them
 * waits. Its pass then unpacks the last exchange, which would otherwise need a pass of its own. */
static axis_set axes_for_the_result(const struct request *request)
{
    const struct spec *spec = request->spec;
    const axis_set at_start = request->axes & axes_whole(spec, *request->from);
    const axis_set at_end = request->axes & axes_whole(spec, *request->to);
    const axis_set real = axes_with(spec, TRANSFORM_REAL), both = at_start & at_end;
    const bool backward = request->task->direction == WEFFT_BACKWARD;
    axis_set growing = 0;
    for (int k = 0; k < spec->problem.ndim; k++)
        if (at_end & ~real & AXIS(k) && axes_growth(spec, request->task, k) > 1) growing |= AXIS(k);
    if (real & ~at_end && backward) return 0;
    if (real && backward && (growing || request->in_place))
        return growing | real; /* in place, for its rows */
    if (growing) return growing;
    if (!request->context->messages || real || both == 0 || (at_start | at_end) == request->axes)
        return 0;
    const int fastest = axis_of(both);
    const bool shrinks = axes_growth(spec, request->task, fastest) < 1;
    return at_start == AXIS(fastest) || shrinks ? 0 : AXIS(fastest);
}

/* On an operator's way there, an axis that is also whole in the last layout waits for that: if it
 * grows, or if other axes are left to pack the exchange. The pointwise pass then has more axes to
 * choose from. */
static void postpone(const struct request *request, struct factorization *factorization)
{
    const struct spec *spec = request->spec;
    const axis_set real = axes_with(spec, TRANSFORM_REAL);
    const struct subtransform *end = factorization->at + factorization->count;
    struct subtransform last = end[-1];
    axis_set may_wait = axes_whole(spec, last.layout) & ~real;
    if (request->task->direction == WEFFT_BACKWARD && real & ~last.axes)
        may_wait &= ~axes_with(spec, TRANSFORM_COMPLEX);
    factorization->count = 0;
    for (struct subtransform *sub = factorization->at; sub < end - 1; sub++) {
        for (int axis = spec->problem.ndim - 1; axis >= 0; axis--) {
            const double growth = axes_growth(spec, request->task, axis);
            if (!(sub->axes & may_wait & AXIS(axis)) || growth < 1 ||
                (growth == 1 && sub->axes == AXIS(axis)))
                continue;
            sub->axes &= ~AXIS(axis);
            last.axes |= AXIS(axis);
        }
        if (sub->axes) factorization->at[factorization->count++] = *sub;
    }
    factorization->at[factorization->count++] = last;
}

bool strategy_by_axes(const struct request *request, struct factorization *factorization)
{
    const struct spec *spec = request->spec;
    const axis_set waiting = request->to && !request->balanced ? axes_for_the_result(request) : 0;
    struct layout layout = *request->from;
    axis_set left = request->axes & ~waiting;
    for (int turn = 0; left; turn++) {
        const axis_set ready = axes_ready(spec, request->task, left, &layout);
        if (ready) factorization_add(factorization, request->task, &layout, ready);
        axes_resize(spec, request->task, ready, &layout);
        left &= ~ready;
        if (left) layout = next_layout(request, &layout, left, turn);
    }
    if (waiting) factorization_add(factorization, request->task, request->to, waiting);
    if (request->to) return true;
    if (factorization->count == 0) factorization_add(factorization, request->task, &layout, 0);
    postpone(request, factorization);
    return true;
}
