#include "plan/parts/operator.h"

#include <math.h>
#include <stdlib.h>

#include "plan/parts/round_trip.h"
#include "plan/strategy/axes.h"
#include "plan/strategy/balance.h"
#include "problem/decomposition.h"

/* An operator in three sweeps. The first `outer.part.count` subtransforms of the way there are done
 * field by field, and so are as many at the end of the way back. */
struct division {
    struct sweep outer, inner;
    double
        cost; /* an estimate of the workspace; infinite if nothing comes before the inner sweep */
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

/* With no limit, parts only pay if they are large, and if they leave the runs in memory whole. */
static void partition_inner(struct planning planning, struct sweep *inner, axis_set free)
{
    enum { LARGE_PART = 256 << 20, FRACTION_OF_FIELDS = 8 };
    const struct layout *layout = &inner->part.from.layout;
    if (isinf(planning.room)) {
        const axis_set passable = free | AXIS(BATCH_AXIS);
        axis_set slowest = 0;
        for (const int *axis = layout->storage.order; axis < layout->storage.order + AXES; axis++) {
            if (!(passable & AXIS(*axis)) && layout->n[*axis] > 1) break;
            slowest |= AXIS(*axis);
        }
        free &= slowest;
        planning.room =
            fmax(partition_array_bytes(&planning, &inner->part.from) / FRACTION_OF_FIELDS,
                 (double)min64(LARGE_PART, planning.build.context->config.tuning.room_bytes));
    }
    partition_choose(&planning, inner, inner->axes, free);
}

static wefft_status divide(const struct planning *planning, const struct part *whole,
                           const struct round_trip *trip, int outer, struct division *division)
{
    const struct spec *spec = planning->build.spec;
    const wefft_pointwise *function = &spec->pointwise;
    const int ahead = trip->count / 2;
    struct part first = {with_fields(whole->from, 1), whole->to, .subs = trip->subs, outer, 1};
    TRY(part_preview(planning, &first, &trip->subs[outer], &first.to));
    const struct array all = with_fields(first.to, max64(function->inputs, function->outputs));
    *division =
        (struct division){{first, &spec->there, .axes = axes_in(trip, 0, outer)},
                          {{all, all, .subs = &trip->subs[outer], trip->count - 2 * outer, 1},
                           &spec->there,
                           .axes = axes_in(trip, outer, ahead)},
                          INFINITY};
    if (first.to.buffer != BUFFER_NONE) return WEFFT_OK;
    const axis_set free =
        balance_free_axes(spec, axes_in(trip, outer, trip->there.count)) & ~AXIS(BATCH_AXIS);
    if (outer < ahead) partition_inner(*planning, &division->inner, free);
    if (isfinite(planning->room))
        partition_choose(planning, &division->outer,
                         trip->there.at->is_factor ? 0 : division->outer.axes,
                         balance_free_axes(spec, division->outer.axes));
    division->cost =
        partition_array_bytes(planning, &all) +
        fmax(division->inner.part_bytes, BUFFERS_OF_A_PART * division->outer.part_bytes);
    return WEFFT_OK;
}

/* The axis of a subtransform that the inner sweep should take next: the one that enlarges the array
 * most, and of those the fastest in memory. NO_AXIS if none enlarges it. */
static int growing_axis(const struct spec *spec, const struct round_trip *trip,
                        const struct subtransform *sub)
{
    const axis_set axes = sub->is_factor ? 0 : axes_may_come_last(spec, &spec->there, sub->axes);
    int best = NO_AXIS;
    for (int place = AXES - 1; place >= 0; place--) {
        const int axis = trip->layout.storage.order[place];
        if (axes & AXIS(axis) && axes_growth(spec, &spec->there, axis) >
                                     (best == NO_AXIS ? 1 : axes_growth(spec, &spec->there, best)))
            best = axis;
    }
    return best;
}

/* Moves axes into the inner sweep for as long as that saves memory. With no limit it must save a
 * good part, and may not take the last axis ahead of an exchange, whose pass does the packing. */
static wefft_status choose_division(const struct planning *planning, const struct part *whole,
                                    struct round_trip *trip, struct division *best)
{
    const bool limited = isfinite(planning->room);
    TRY(divide(planning, whole, trip, trip->count / 2, best));
    for (int outer = trip->count / 2; outer > 0; outer = best->outer.part.count) {
        const struct round_trip before = *trip;
        const struct subtransform *sub = &trip->there.at[outer - 1];
        const int axis = growing_axis(planning->build.spec, trip, sub);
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

/* Small fields would only pay for more launches and messages. All ranks say the same. */
static bool has_large_fields(const struct build *build)
{
    enum { SMALL_BYTES = 2 << 20 };
    const struct spec *spec = build->spec;
    const struct layout whole = decomposition_domain(spec, spec->pointwise.side);
    const int64_t fields = max64(spec->pointwise.inputs, spec->pointwise.outputs);
    const int64_t value_bytes = spec_real_bytes(spec) * (spec_pointwise_is_real(spec) ? 1 : 2);
    return fields > 1 && ceil_div(layout_volume(&whole, 0), spec->ranks) * fields * value_bytes >
                             min64(SMALL_BYTES, build->context->config.tuning.room_bytes);
}

/* ---- Adding them ---- */

/* The distance from one field to the next, in each plane. */
static int64_t field_bytes(const struct build *build, const struct array *array)
{
    const struct box box = layout_box(&array->layout, build->context->rank);
    const int64_t bytes = format_bytes(array->access.format, build->spec->problem.precision);
    return box_volume(&box) > 0
               ? box.stride[BATCH_AXIS] * bytes / (array->access.format == FORMAT_PLANAR ? 2 : 1)
               : 0;
}

/* One field of the caller's array. A callback finds its field by itself, as it may want others too.
 */
static wefft_status callers_field(const struct build *build, const struct array *all, int field,
                                  struct array *one)
{
    const int64_t offset = field * field_bytes(build, all);
    struct numbering *numbering = &one->access.numbering;
    *one = with_fields(*all, 1);
    if (!all->access.callback) {
        const int64_t rest = build->schedule->buffers.at[all->buffer].bytes - offset;
        return schedule_add_buffer(
            build->schedule, (struct buffer){BUFFER_ARRAY, rest, all->buffer, .offset = offset},
            &one->buffer);
    }
    numbering->first_field = field;
    numbering->length[NUMBERED_FIELD] = 1;
    numbering->weight[NUMBERED_BATCH] = numbering->weight[NUMBERED_FIELD];
    return WEFFT_OK;
}

/* Field f of the common buffer is the buffer with number `*common` + 1 + f. */
static wefft_status add_common_buffer(const struct build *build, const struct array *all,
                                      size_t *common)
{
    const int64_t bytes = field_bytes(build, all), fields = all->layout.n[BATCH_AXIS];
    size_t number = 0;
    TRY(schedule_add_buffer(build->schedule,
                            (struct buffer){BUFFER_FIELDS, .bytes = fields * bytes}, common));
    for (int64_t field = 0; field < fields; field++)
        TRY(schedule_add_buffer(
            build->schedule, (struct buffer){BUFFER_ARRAY, bytes, *common, .offset = field * bytes},
            &number));
    return WEFFT_OK;
}

static wefft_status add_division(const struct planning *planning, const struct part *whole,
                                 struct division *division)
{
    const struct build *build = &planning->build;
    const wefft_pointwise *function = &build->spec->pointwise;
    struct sweep there = division->outer, back = there, *inner = &division->inner;
    size_t common = BUFFER_NONE;
    TRY(add_common_buffer(build, &inner->part.from, &common));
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

wefft_status operator_add(const struct planning *planning, const struct array *source,
                          const struct array *result)
{
    const struct spec *spec = planning->build.spec;
    struct sweep together = {
        {*source, *result, .scale = spec->back.scale}, &spec->there, .axes = axes_with_work(spec)};
    struct division division = {.cost = INFINITY};
    struct round_trip trip;
    TRY(round_trip_plan(planning, &together.part, &trip));
    const struct round_trip undivided = trip;
    bool divides = !planning->in_place && has_large_fields(&planning->build);
    if (isfinite(planning->room)) {
        partition_choose(planning, &together, trip.there.at->is_factor ? 0 : together.axes,
                         balance_free_axes(spec, together.axes) & ~AXIS(BATCH_AXIS));
        divides = together.part_bytes > planning->room;
    }
    if (divides) TRY(choose_division(planning, &together.part, &trip, &division));
    if (division.cost <
        (isfinite(planning->room) ? BUFFERS_OF_A_PART * together.part_bytes : INFINITY))
        return add_division(planning, &together.part, &division);
    trip = undivided;
    together.part.subs = trip.subs;
    together.part.count = trip.count;
    return add_sweep(planning, together);
}
