#include "plan/parts/low_memory.h"

#include <math.h>
#include <string.h>

#include "plan/inplace/row_padding.h"
#include "plan/parts/axis_in_place.h"
#include "plan/parts/operator.h"
#include "plan/parts/sweeps.h"
#include "plan/strategy/axes.h"
#include "plan/strategy/strategy.h"

/* ---- The intermediate arrays ---- */

/* Within a layout the array first shrinks and then grows, so it is largest at one of the ends. The
 * real axis counts as its modes throughout, and a fused axis grows only on chip. */
static void note_intermediates(struct spec *spec, const struct task *task, const struct layout *to)
{
    const wefft_precision precision = spec->problem.precision;
    const struct rank_context context = {
        .ranks = spec->ranks, .config = {precision, .tuning = tuning_default(false, precision)}};
    const axis_set real = axes_with(spec, TRANSFORM_REAL);
    struct layout after = spec->side[to ? task->source : WEFFT_INPUT];
    struct request request = strategy_request(spec, &context, task, &after, to);
    struct factorization factorization;
    request.in_place = true;
    strategy_factorize(&request, &factorization);
    if (!to) after.n[BATCH_AXIS] = max64(spec->pointwise.inputs, spec->pointwise.outputs);
    if (real) after.n[spec->real_axis] = spec->axis[spec->real_axis].length[WEFFT_OUTPUT];
    for (int i = 0; i < factorization.count; i++) {
        const struct subtransform *sub = &factorization.at[i];
        const struct layout before = after;
        axis_set axes = sub->is_factor ? 0 : sub->axes & ~real;
        if (!to && task->direction == WEFFT_BACKWARD && sub->axes & real &&
            i < factorization.count - 1)
            spec->in_place.obstacle = "the reals on its grid would have to change ranks";
        const int fused = axes_growing_most(spec, sub->axes, &after);
        if (!to && i == factorization.count - 1 && fused != NO_AXIS) axes &= ~AXIS(fused);
        axes_resize(spec, task, axes, &after);
        double growth = 1;
        for (int axis = 0; axis < spec->problem.ndim; axis++)
            growth *= (double)after.n[axis] / (double)before.n[axis];
        struct layout *noted = &spec->in_place.intermediate[spec->in_place.count++];
        *noted = layout_packed(sub->layout, sub->layout.storage.order);
        for (int axis = sub->is_factor ? BATCH_AXIS : 0; axis < AXES; axis++)
            noted->n[axis] = growth > 1 ? after.n[axis] : before.n[axis];
    }
}

void low_memory_specify(struct spec *spec)
{
    struct in_place_needs *needs = &spec->in_place;
    *needs = (struct in_place_needs){.obstacle = budget_obstacle(spec)};
    if (needs->obstacle) return;
    if (spec_is_operator(spec)) note_intermediates(spec, &spec->there, NULL);
    for (int i = 0; i < spec->tasks && !spec_is_operator(spec); i++)
        note_intermediates(spec, &spec->task[i], &spec->side[spec->task[i].result]);
    if (!needs->obstacle) needs->obstacle = budget_intermediates_obstacle(spec);
    if (needs->obstacle) needs->count = 0;
}

/* ---- Work that the builder cannot do in place ---- */

/* The buffer has room for the intermediate arrays only if the function's pass takes its axis. */
static wefft_status check_room(const struct in_place *in_place, const struct array *array)
{
    if (array_bytes(in_place->context, array) <=
        in_place->schedule->buffers.at[BUFFER_RESULT].bytes)
        return WEFFT_OK;
    return FAIL(WEFFT_UNSUPPORTED,
                "its function cannot share a pass with the axis that grows most");
}

/* Rows of reals are contiguous, and their modes are packed in the same order. Any other axis that
 * changes its length is packed before and after. */
static wefft_status transform_axis(struct builder *builder, const struct task *task, int axis,
                                   bool last)
{
    struct in_place *in_place = builder_build(builder)->in_place;
    const struct spec *spec = in_place->spec;
    const bool real = axis == spec->real_axis, backward = task->direction == WEFFT_BACKWARD;
    const struct layout held = builder_array(builder).layout,
                        *reals = real && backward && last ? builder_result(builder) : NULL;
    struct layout packed =
        layout_packed(*builder_layout(builder), (reals ? reals : &held)->storage.order);
    if (real) packed = layout_with_fastest(packed, axis);
    const bool stays = real ? !backward : axes_growth(spec, task, axis) == 1;
    struct array ends[2] = {{stays ? held : packed, {.format = in_place->format}, BUFFER_RESULT}};
    ends[1] = ends[0];
    if (real) ends[backward].access.format = FORMAT_REAL;
    if (real) ends[1].layout = reals ? *reals : packed;
    ends[1].layout.n[axis] = spec->axis[axis].length[task->result];
    TRY(check_room(in_place, &ends[1]));
    TRY(builder_reinterpret(builder, &ends[0].layout, &ends[1].layout,
                            real ? ends[1].access.format : builder_format(builder)));
    return axis_in_place_add(in_place, task, axis, ends, last ? builder_take_scale(builder) : 1);
}

/* Copies the fields that the layout has, from room for one number of fields to room for another. */
static wefft_status respace_fields(struct in_place *in_place, struct array array, int64_t before,
                                   int64_t after)
{
    struct array ends[2] = {array, array};
    ends[0].layout = layout_padded(array.layout, BATCH_AXIS, before);
    ends[1].layout = layout_padded(array.layout, BATCH_AXIS, after);
    return before == after ? WEFFT_OK
                           : axis_in_place_add(in_place, in_place->spec->task, BATCH_AXIS, ends, 1);
}

/* The pass stores where it loads, so there must be room for the larger number of fields. */
static wefft_status run_pointwise(struct builder *builder, const struct subtransform *sub,
                                  bool last)
{
    const struct build *build = builder_build(builder);
    const struct pointwise *pointwise = sub->pointwise;
    const int64_t inputs = pointwise->inputs, outputs = pointwise->outputs,
                  most = max64(inputs, outputs);
    const enum format format = builder_format(builder);
    struct layout layout = builder_array(builder).layout;
    if (layout.view.kind != VIEW_PLAIN || (layout.storage.given_strides && inputs != outputs))
        layout = *builder_layout(builder);
    if (pointwise->axis != NO_AXIS && layout_fastest_axis(&layout) != pointwise->axis &&
        isinf(pointwise_cost(&build->context->config, pointwise, false)))
        layout = layout_with_fastest(*builder_layout(builder), pointwise->axis);
    const struct access access = {.format =
                                      format == FORMAT_REAL ? format : build->in_place->format};
    const struct array before = {layout_padded(layout, BATCH_AXIS, 0), access, BUFFER_RESULT};
    struct array after = before;
    after.layout.n[BATCH_AXIS] = outputs;
    TRY(builder_reinterpret(builder, &before.layout, &after.layout, format));

    const struct planning ordinary = {
        .build = {build->spec, build->context, build->schedule, NULL, false}};
    struct part part = {before, after, .subs = sub, 1, last ? builder_take_scale(builder) : 1};
    part.from.layout.storage.pitch[BATCH_AXIS] = part.to.layout.storage.pitch[BATCH_AXIS] = most;
    TRY(check_room(build->in_place, &part.to));
    TRY(respace_fields(build->in_place, before, inputs, most));
    TRY(part_add(&ordinary, &part));
    return respace_fields(build->in_place, after, most, outputs);
}

static wefft_status take_over(struct builder *builder, const struct subtransform *sub, int axis,
                              bool last)
{
    return axis == NO_AXIS ? run_pointwise(builder, sub, last)
                           : transform_axis(builder, sub->task, axis, last);
}

/* ---- The whole ---- */

wefft_status low_memory_add(const struct build *build, const struct task *task,
                            const struct array *source, const struct array *result)
{
    const struct spec *spec = build->spec;
    struct rank_context context = *build->context;
    context.messages = false; /* the rounds of an exchange in place make their own runs */
    const enum format format = spec->real_axis != NO_AXIS ? FORMAT_COMPLEX : result->access.format;
    struct in_place in_place = {spec, &context, budget_of(spec), format,
                                .schedule = build->schedule};
    in_place.planes = spec_planes(spec, WEFFT_OUTPUT);
    in_place.value_bytes = build->schedule->value_bytes =
        spec_element_bytes(spec) / in_place.planes;
    in_place.scratch = budget_scratch(&in_place.budget, &context.config.tuning, context.rank);
    const struct build within = {spec, &context, build->schedule, .in_place = &in_place};
    const struct planning planning = {within, {.room = INFINITY}, .in_place = take_over};
    struct array from = *source;
    size_t saved = BUFFER_NONE;
    from.buffer = BUFFER_RESULT;
    TRY(row_padding_save(&in_place, &saved));
    TRY(spec_is_operator(spec) ? operator_add(&planning, &from, result)
                               : sweeps_add(&planning, task, &from, result));
    return row_padding_restore(&in_place, saved);
}
