#include "plan/parts/operator.h"

#include <math.h>

#include "plan/parts/round_trip.h"
#include "plan/strategy/axes.h"
#include "plan/strategy/balance.h"
#include "problem/decomposition.h"

/* An operator in three sweeps. The first `outer.part.count` subtransforms of the way there are done
 * field by field, and so are as many at the end of the way back. */
struct division {
    struct sweep outer, inner;
    double cost; /* an estimate of the workspace; infinite if the outer sweeps have no work */
};

static struct array with_fields(struct array array, int64_t fields)
{
    if (!array.layout.storage.pitch[BATCH_AXIS])
        array.layout = layout_with_slowest(array.layout, BATCH_AXIS);
    array.layout.n[BATCH_AXIS] = fields;
    return array;
}

static wefft_status add_sweep(const struct planning *planning, struct sweep sweep)
{
    do
        TRY(part_add(planning, &sweep.part));
    while (partition_next(planning, &sweep));
    return WEFFT_OK;
}

/* ---- Choosing the sweeps ---- */

static axis_set axes_in(const struct round_trip *trip, int first, int end)
{
    axis_set axes = 0;
    for (int i = first; i < end; i++)
        axes |= trip->there.at[i].is_factor ? AXIS(0) : trip->there.at[i].axes;
    return axes;
}

/* With no limit, parts only pay if they are large, and if they leave the runs in memory whole. A
 * part costs no memory if it fits `dst`, which is idle meanwhile. */
static void partition_inner(struct planning planning, const struct part *whole, struct sweep *inner,
                            axis_set free)
{
    enum { LARGE_PART = 256 << 20, FRACTION_OF_FIELDS = 8 };
    const struct layout *layout = &inner->part.from.layout;
    if (isinf(planning.attempt.room)) {
        const axis_set passable = free | AXIS(BATCH_AXIS);
        axis_set slowest = 0;
        for (const int *axis = layout->storage.order; axis < layout->storage.order + AXES; axis++) {
            if (!(passable & AXIS(*axis)) && layout->n[*axis] > 1) break;
            slowest |= AXIS(*axis);
        }
        free &= slowest;
        const bool lends = !whole->from.access.callback && !whole->to.access.callback &&
                           whole->to.access.format != FORMAT_PLANAR &&
                           !layout_keeps_gaps(&whole->to.layout);
        const double idle = lends ? 0.9 * partition_array_bytes(&planning, &whole->to) : 0;
        const double large =
            fmin(fmax(LARGE_PART, idle), (double)planning.build.context->config.tuning.room_bytes);
        const double fields = partition_array_bytes(&planning, &inner->part.from);
        planning.attempt.room = fmax(fields / FRACTION_OF_FIELDS, large);
    }
    partition_choose(&planning, inner, inner->axes, free);
}

/* For a sweep that reads or writes the caller's arrays. A part never divides the fields. */
static void partition_outer(const struct planning *planning, const struct round_trip *trip,
                            struct sweep *sweep)
{
    const axis_set free = balance_free_axes(planning->build.spec, sweep->axes) & ~AXIS(BATCH_AXIS);
    if (isfinite(planning->attempt.room))
        partition_choose(planning, sweep, trip->there.at->is_factor ? 0 : sweep->axes, free);
}

static wefft_status divide(const struct planning *planning, const struct part *whole,
                           const struct round_trip *trip, int outer, struct division *division)
{
    const struct spec *spec = planning->build.spec;
    const int ahead = trip->count / 2, between = trip->count - 2 * outer;
    struct part first = {with_fields(whole->from, 1), whole->to, .subs = trip->subs, outer, 1};
    TRY(part_preview(planning, &first, &trip->subs[outer], &first.to));
    const struct array all =
        with_fields(first.to, max64(spec->pointwise.inputs, spec->pointwise.outputs));
    const struct part second = {all, all, .subs = &trip->subs[outer], between, 1};
    struct sweep *there = &division->outer, *inner = &division->inner;
    *there = (struct sweep){first, &spec->there, .axes = axes_in(trip, 0, outer)};
    *inner = (struct sweep){second, &spec->there, .axes = axes_in(trip, outer, ahead)};
    division->cost = INFINITY;
    if (first.to.buffer != BUFFER_NONE) return WEFFT_OK;
    const axis_set free = balance_free_axes(spec, axes_in(trip, outer, trip->there.count));
    if (outer < ahead) partition_inner(*planning, whole, inner, free & ~AXIS(BATCH_AXIS));
    partition_outer(planning, trip, there);
    division->cost = partition_array_bytes(planning, &all) +
                     fmax(inner->part_bytes, BUFFERS_OF_A_PART * there->part_bytes);
    return WEFFT_OK;
}

/* Moves axes into the inner sweep for as long as that saves memory. With no limit it must save a
 * good part, and may not take the last axis ahead of an exchange, whose pass does the packing. */
static wefft_status choose_division(const struct planning *planning, const struct part *whole,
                                    struct round_trip *trip, struct division *best)
{
    const bool limited = isfinite(planning->attempt.room);
    TRY(divide(planning, whole, trip, trip->count / 2, best));
    for (int outer = trip->count / 2; outer > 0; outer = best->outer.part.count) {
        const struct round_trip before = *trip;
        const struct subtransform *sub = &trip->there.at[outer - 1];
        const int axis = sub->is_factor
                             ? NO_AXIS
                             : axes_growing_most(planning->build.spec, sub->axes, &trip->layout);
        struct division next;
        if (axis == NO_AXIS) break;
        const bool exchanges =
            outer < trip->there.count - 1 && !layout_same_boxes(&sub->layout, &sub[1].layout, 1);
        if (!limited && (sub->axes == AXIS(axis) || exchanges)) break;
        TRY(divide(planning, whole, trip, round_trip_split(planning, trip, outer - 1, axis),
                   &next));
        if (next.cost >= (limited ? 1 : 0.85) * best->cost) {
            *trip = before;
            break;
        }
        *best = next;
    }
    return WEFFT_OK;
}

int64_t operator_grid_bytes(const struct spec *spec)
{
    const struct layout whole = decomposition_domain(spec, spec->pointwise.side);
    const int64_t fields = max64(spec->pointwise.inputs, spec->pointwise.outputs);
    const int64_t value_bytes = spec_real_bytes(spec) * (spec_pointwise_is_real(spec) ? 1 : 2);
    return ceil_div(layout_volume(&whole, 0), spec->ranks) * fields * value_bytes;
}

/* Small fields would only pay for more launches and messages. All ranks say the same. */
static bool has_large_fields(const struct build *build)
{
    enum { SMALL_BYTES = 2 << 20 };
    const wefft_pointwise *function = &build->spec->pointwise;
    return max64(function->inputs, function->outputs) > 1 &&
           operator_grid_bytes(build->spec) >
               min64(SMALL_BYTES, build->context->config.tuning.room_bytes);
}

/* ---- Adding them ---- */

/* The distance from one field to the next, in each plane. */
static int64_t field_bytes(const struct build *build, const struct array *array)
{
    const struct box box = layout_box(&array->layout, build->context->rank);
    const int planes = array->access.format == FORMAT_PLANAR ? 2 : 1;
    const int64_t stride = box_volume(&box) > 0 ? box.stride[BATCH_AXIS] : 0;
    return stride * array_value_bytes(build->context, array) / planes;
}

/* One field of the caller's array. A callback finds its own field, as it may want others too. */
static wefft_status callers_field(const struct build *build, const struct array *all, int field,
                                  struct array *one)
{
    const int64_t offset = field * field_bytes(build, all);
    const int64_t rest = build->schedule->buffers.at[all->buffer].bytes - offset;
    struct numbering *numbering = &one->access.numbering;
    *one = with_fields(*all, 1);
    if (!all->access.callback)
        return schedule_add_within(build->schedule, all->buffer, offset, rest, &one->buffer);
    numbering->first_field = field;
    numbering->length[NUMBERED_FIELD] = 1;
    numbering->weight[NUMBERED_BATCH] = numbering->weight[NUMBERED_FIELD];
    return WEFFT_OK;
}

/* Between the sweeps, the fields lie in a common buffer. Field f is buffer `common` + 1 + f. */
static wefft_status add_division(const struct planning *planning, const struct part *whole,
                                 struct division *division)
{
    const struct build *build = &planning->build;
    const wefft_pointwise *function = &build->spec->pointwise;
    struct sweep there = division->outer, back = there, *inner = &division->inner;
    const int64_t bytes = field_bytes(build, &inner->part.from),
                  fields = inner->part.from.layout.n[BATCH_AXIS];
    size_t common = BUFFER_NONE, number = BUFFER_NONE;
    TRY(schedule_add_buffer(build->schedule, BUFFER_FIELDS, fields * bytes, &common));
    for (int64_t field = 0; field < fields; field++)
        TRY(schedule_add_within(build->schedule, common, field * bytes, bytes, &number));
    for (int field = 0; field < function->inputs; field++) {
        TRY(callers_field(build, &whole->from, field, &there.part.from));
        there.part.to.buffer = common + 1 + (size_t)field;
        TRY(add_sweep(planning, there));
    }
    inner->part.from.buffer = inner->part.to.buffer = common;
    inner->part.from.layout.n[BATCH_AXIS] = function->inputs;
    inner->part.to.layout.n[BATCH_AXIS] = function->outputs;
    TRY(add_sweep(planning, *inner));
    back.part.from = there.part.to;
    back.part.subs = inner->part.subs + inner->part.count;
    back.part.scale = whole->scale;
    for (int field = 0; field < function->outputs; field++) {
        TRY(callers_field(build, &whole->to, field, &back.part.to));
        back.part.from.buffer = common + 1 + (size_t)field;
        TRY(add_sweep(planning, back));
    }
    return WEFFT_OK;
}

/* All fields go together in one sweep, unless they would pass the room, or are large. */
wefft_status operator_add(const struct planning *planning, const struct array *source,
                          const struct array *result)
{
    const struct spec *spec = planning->build.spec;
    const double room = planning->attempt.room;
    struct sweep together = {.task = &spec->there, .axes = axes_with_work(spec)};
    struct division division = {.cost = INFINITY};
    struct round_trip trip;
    together.part = (struct part){*source, *result, .subs = trip.subs, .scale = spec->back.scale};
    TRY(round_trip_plan(planning, &together.part, &trip));
    const struct round_trip undivided = trip;
    partition_outer(planning, &trip, &together);
    if (isfinite(room) ? together.part_bytes > room
                       : !planning->in_place && !planning->attempt.together &&
                             has_large_fields(&planning->build))
        TRY(choose_division(planning, &together.part, &trip, &division));
    if (division.cost < (isfinite(room) ? BUFFERS_OF_A_PART * together.part_bytes : INFINITY))
        return add_division(planning, &together.part, &division);
    trip = undivided;
    together.part.count = trip.count;
    return add_sweep(planning, together);
}
