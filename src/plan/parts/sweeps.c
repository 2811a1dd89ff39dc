#include "plan/parts/sweeps.h"

#include <math.h>
#include <string.h>

#include "plan/parts/rounds.h"
#include "plan/strategy/axes.h"
#include "plan/strategy/balance.h"
#include "plan/strategy/strategy.h"

/* The whole transform, and the axes that are still to be done. */
struct progress {
    const struct planning *planning;
    const struct task *task;
    const struct array *source, *result;
    axis_set left;
};

/* ---- Where a sweep ends ---- */

/* For an array of these lengths. The boxes of a side are best, as the array comes from there or
 * must go there, unless they would make some rank's box much larger. */
static struct layout intermediate_layout(const struct progress *progress, const int64_t n[AXES])
{
    static const double tolerance = 1.2;
    const struct spec *spec = progress->planning->build.spec;
    const struct layout all = layout_whole(&spec->problem, spec->problem.ndim, n);
    const struct layout even = balance_layout(spec, &all, &progress->source->layout.subset, 0);
    const struct layout *const sides[] = {&progress->result->layout, &progress->source->layout};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        struct layout side = *sides[i];
        const double least = fmin(balance_largest_volume(&side, spec->ranks),
                                  balance_largest_volume(&even, spec->ranks));
        axis_set changed = 0;
        for (int axis = 0; axis < spec->problem.ndim; axis++)
            changed |= side.n[axis] != n[axis] ? AXIS(axis) : 0;
        if (side.distribution.given && changed & ~side.distribution.given_whole) continue;
        memcpy(side.n, n, (size_t)spec->problem.ndim * sizeof *n);
        if (!changed || balance_largest_volume(&side, spec->ranks) <= tolerance * least)
            return side;
    }
    return layout_subset(even, &progress->source->layout.subset);
}

/* An array in the workspace, for after a sweep that leaves the axes `later`. It has no buffer yet,
 * unless it can stay in that of the intermediate array that the sweep starts from. */
static struct array intermediate(const struct progress *progress, const struct array *from,
                                 axis_set later)
{
    const struct spec *spec = progress->planning->build.spec;
    const enum format last = progress->result->access.format;
    const bool real = spec->problem.kind == WEFFT_R2R || (!later && last == FORMAT_REAL);
    const struct task *task = progress->task;
    int64_t n[AXES] = {0};
    for (int axis = 0; axis < spec->problem.ndim; axis++)
        n[axis] = spec->axis[axis].length[later & AXIS(axis) ? task->source : task->result];
    const struct layout layout =
        later ? intermediate_layout(progress, n) : progress->result->layout;
    const int *order = layout.storage.order;
    const enum format format = last == FORMAT_BYTE ? last : real ? FORMAT_REAL : FORMAT_COMPLEX;
    const bool stays = from->buffer > BUFFER_RESULT && from->access.format == format &&
                       memcmp(from->layout.storage.order, order, AXES * sizeof *order) == 0 &&
                       layout_same_boxes(&from->layout, &layout, spec->ranks);
    return (struct array){
        layout_packed(layout, order), {.format = format}, stays ? from->buffer : BUFFER_NONE};
}

/* Whether the array has the shape of the result once only the axes `later` are left. */
static bool fits_result(const struct progress *progress, axis_set later)
{
    const struct spec *spec = progress->planning->build.spec;
    for (int axis = 0; axis < spec->problem.ndim; axis++)
        if (later & AXIS(axis) &&
            (axis == spec->real_axis || axes_growth(spec, progress->task, axis) != 1))
            return false;
    return !later || !progress->result->access.callback;
}

/* An estimate of the workspace that a sweep adds. */
static double cost_of(const struct planning *planning, const struct sweep *sweep)
{
    const struct array *to = &sweep->part.to;
    return BUFFERS_OF_A_PART * sweep->part_bytes +
           (to->buffer == BUFFER_NONE ? partition_array_bytes(planning, to) : 0);
}

/* The sweep over these axes. Lines along the `whole` ones stay on one rank. */
static struct sweep outline(const struct progress *progress, const struct array *from,
                            axis_set axes, axis_set whole)
{
    const struct planning *planning = progress->planning;
    const axis_set later = progress->left & ~axes;
    const axis_set free = balance_free_axes(planning->build.spec, axes);
    const bool fits = fits_result(progress, later);
    struct sweep direct = {{*from, *progress->result, .scale = 1}, progress->task, .axes = axes};
    struct sweep apart = direct;
    if (!later) direct.part.scale = progress->task->scale;
    if (fits) partition_choose(planning, &direct, whole, free);
    if (fits && direct.part_bytes <= planning->attempt.room) return direct;

    /* In place, the sweep may allow no parts if it ends in the result. */
    apart.part.to = intermediate(progress, from, later);
    partition_choose(planning, &apart, whole, free);
    return fits && cost_of(planning, &direct) <= cost_of(planning, &apart) ? direct : apart;
}

/* ---- The axes of a sweep ---- */

/* One that may come next: if it can be, one that is whole already. Otherwise one that is not whole
 * in the result either, since the others can be done after the last exchange. */
static axis_set next_axis(const struct progress *progress, const struct array *from, axis_set left)
{
    const struct spec *spec = progress->planning->build.spec;
    const axis_set first = axes_may_come_first(spec, progress->task, left);
    const axis_set at_hand = first & axes_whole(spec, from->layout),
                   elsewhere = first & ~axes_whole(spec, progress->result->layout);
    return left ? AXIS(axis_of(at_hand ? at_hand : elsewhere ? elsewhere : first)) : 0;
}

/* Takes as many axes as the room allows, but at least one if any is left. If the first has lines
 * that are too long for a rank, it takes just that one, and the request shares its lines. */
static struct sweep choose_sweep(const struct progress *progress, const struct array *from,
                                 struct request *request)
{
    const struct planning *planning = progress->planning;
    const struct spec *spec = planning->build.spec;
    const axis_set first = next_axis(progress, from, progress->left);
    struct sweep sweep = outline(progress, from, first, first);
    const bool matrix = spec->side[WEFFT_OUTPUT].view.kind == VIEW_DIGITS;
    const bool too_long = first && (matrix || sweep.line_bytes > planning->attempt.room);
    const bool rounds = too_long && rounds_are_possible(spec, progress->task, axis_of(first));
    request->shares_lines =
        rounds || (too_long && request->shares_lines && (matrix || planning->attempt.many_parts));
    request->balanced = rounds || !request->shares_lines;
    if (request->shares_lines) return outline(progress, from, first, 0);
    while (sweep.axes != progress->left) {
        const axis_set axes = sweep.axes | next_axis(progress, from, progress->left & ~sweep.axes);
        const struct sweep longer = outline(progress, from, axes, axes);
        if (longer.part_bytes > fmax(planning->attempt.room, sweep.part_bytes) &&
            cost_of(planning, &longer) > cost_of(planning, &sweep))
            break;
        sweep = longer;
    }
    return sweep;
}

/* ---- Parts ---- */

static wefft_status add_parts(const struct planning *planning, struct request request,
                              struct sweep *sweep)
{
    struct factorization factorization = {.count = 0};
    struct part *part = &sweep->part;
    do {
        const struct part narrow = part_narrowed(*part);
        request.from = &narrow.from.layout;
        request.to = &narrow.to.layout;
        if (request.axes || part->from.buffer <= BUFFER_RESULT)
            strategy_factorize(&request, &factorization);
        part->subs = factorization.at;
        part->count = factorization.count;
        TRY(request.balanced && request.shares_lines ? rounds_add(planning, sweep)
                                                     : part_add(planning, part));
    } while (partition_next(planning, sweep));
    part->subs = NULL;
    return WEFFT_OK;
}

wefft_status sweeps_add(const struct planning *planning, const struct task *task,
                        const struct array *source, const struct array *result)
{
    const struct build *build = &planning->build;
    struct progress progress = {planning, task, source, result, axes_with_work(build->spec)};
    struct request whole =
        strategy_request(build->spec, build->context, task, &source->layout, &result->layout);
    struct sweep sweep = {{*source, *result, .scale = task->scale}, .task = task};
    whole.in_place = build->in_place != NULL;
    if (isinf(planning->attempt.room)) return add_parts(planning, whole, &sweep);
    for (struct array from = *source;; from = sweep.part.to) {
        struct request request = whole;
        struct array *to = &sweep.part.to;
        sweep = choose_sweep(&progress, &from, &request);
        request.axes = sweep.axes;
        const int64_t bytes = array_bytes(build->context, to);
        if (!to->buffer)
            TRY(schedule_add_buffer(build->schedule, BUFFER_ARRAY, bytes, &to->buffer));
        TRY(add_parts(planning, request, &sweep));
        progress.left &= ~sweep.axes;
        if (!progress.left && to->buffer == result->buffer) return WEFFT_OK;
    }
}
