#include "plan/parts/operator.h"

#include <stdlib.h>

#include "plan/operator/round_trip.h"
#include "plan/pairs.h"
#include "problem/decomposition.h"

struct trip {
    const struct spec *spec;
    struct build build;
    const struct round_trip *way;
    struct halfway halfway;
};

static struct trip trip_of(const struct spec *spec, struct build build)
{
    build.aligns = true;
    return (struct trip){spec, build,
                         round_trip_is_a_line(spec, build.context) ? &round_trip_line
                                                                   : &round_trip_by_axes,
                         .halfway.digits = false};
}

static struct array fields_of(const struct trip *trip, wefft_side side, int first, int count)
{
    return endpoint_fields(trip->spec, side, first, count, trip->build.context->rank);
}

static wefft_status open_builder(const struct trip *trip, struct array start, struct array end,
                                 struct builder **builder)
{
    return builder_open(&trip->build, trip->spec, &start, &end, builder);
}

/* ---- The middle ---- */

/* Numbers the points for the function, and lays out the caller's table. Past a gap in the modes,
 * both jump; but a table of digits has no gap. */
static void describe_pointwise(struct trip *trip)
{
    const struct spec *spec = trip->spec;
    const int rank = trip->build.context->rank;
    const struct layout whole = decomposition_domain(spec, spec->pointwise.side);
    struct pointwise *pointwise = &trip->halfway.pointwise;
    struct layout table = layout_by_components(trip->halfway.table, false);
    for (int axis = BATCH_AXIS; axis < AXES; axis++)
        table.n[axis] = 1;
    pointwise->table = layout_box(&table, rank);
    pointwise->number = layout_numbering(&whole);

    struct numbering numbering = endpoint_numbering(spec, spec->pointwise.side, &whole);
    struct op_data *data = &pointwise->there.data;
    const int64_t *weight = pointwise->position.weight;
    if (trip->halfway.digits) {
        data->number_jump = -pointwise->there.closes * whole.n[TUPLE_AXIS];
        for (int axis = 0; axis < 2; axis++)
            pointwise->number.weight[axis] = weight[axis] * whole.n[TUPLE_AXIS];
    } else if (pointwise->axis != NO_AXIS) {
        data->number_jump = -pointwise->there.closes * pointwise->number.weight[pointwise->axis];
        numbering.line_axes = AXIS(pointwise->axis);
        data->address_jump = -pointwise->there.closes * pointwise->table.stride[pointwise->axis];
    }
    pointwise->load.position = pointwise->store.position = pointwise->position;
    trip->build.schedule->pointwise = (struct pointwise_plan){
        {*data, pointwise->back.data, numbering},
        pointwise->there_sign,
        spec->there.scale,
        spec_table_box(spec, &table, trip->halfway.digits ? weight : NULL, rank)};
}

static wefft_status go_there(struct trip *trip, struct builder *builder)
{
    const wefft_pointwise *function = &trip->spec->pointwise;
    trip->halfway =
        (struct halfway){.pointwise = {.axis = NO_AXIS,
                                       .there_sign = WEFFT_FORWARD,
                                       .inputs = function->inputs,
                                       .outputs = function->outputs,
                                       .reductions = function->sums + function->maxima}};
    TRY(trip->way->there(trip->spec, builder, &trip->halfway));
    describe_pointwise(trip);
    return builder_flush(builder);
}

static wefft_status go_back(const struct trip *trip, struct builder *builder)
{
    TRY(trip->way->back(trip->spec, builder, &trip->halfway.pointwise));
    return builder_finish(builder, trip->spec->back.scale);
}

/* ---- All fields together ---- */

wefft_status operator_build(const struct build *build, const struct spec *spec)
{
    struct trip trip = trip_of(spec, *build);
    struct builder *builder = NULL;
    wefft_status status =
        open_builder(&trip, fields_of(&trip, WEFFT_INPUT, 0, spec->pointwise.inputs),
                     fields_of(&trip, WEFFT_OUTPUT, 0, spec->pointwise.outputs), &builder);
    THEN(status, go_there(&trip, builder));
    THEN(status, builder_pointwise(builder, &trip.halfway.pointwise));
    THEN(status, go_back(&trip, builder));
    free(builder);
    if (status != WEFFT_OK) schedule_free(build->schedule);
    return status;
}

/* ---- Field by field ---- */

/* Where the way there leaves one field, as one of so many that follow each other. */
static struct array stacked(struct array one, int fields)
{
    one.layout = layout_with_slowest(one.layout, BATCH_AXIS);
    one.layout.n[BATCH_AXIS] = fields;
    return one;
}

static int64_t field_bytes(const struct trip *trip, const struct array *one)
{
    const struct rank_context *context = trip->build.context;
    const struct array all = stacked(*one, 1);
    if (layout_volume(&all.layout, context->rank) == 0) return 0;
    return layout_box(&all.layout, context->rank).stride[BATCH_AXIS] *
           format_bytes(one->access.format, context->config.precision);
}

/* A callback finds its field by itself, as it may want others too. */
static int64_t callers_offset(const struct trip *trip, wefft_side side, int field)
{
    const struct box share = layout_box(&trip->spec->side[side], trip->build.context->rank);
    return fields_of(trip, side, field, 1).access.callback
               ? 0
               : field * share.stride[BATCH_AXIS] * spec_value_bytes(trip->spec, side);
}

/* Gives buffers to the steps from `first` on. They lead to a field's place in BUFFER_FIELDS, or
 * away from it; that place passes for their `dst` or `src`, and may serve as scratch. */
static wefft_status assign_buffers(const struct trip *trip, struct buffer_rules rules, size_t first,
                                   enum buffer stand_in, const struct array *one, int field)
{
    struct schedule *schedule = trip->build.schedule;
    const bool there = stand_in == BUFFER_DST;
    const int64_t bytes = field_bytes(trip, one);
    const int64_t scratch = one->access.format == FORMAT_COMPLEX && bytes > 0 ? bytes : -1;
    const int64_t offset = callers_offset(trip, there ? WEFFT_INPUT : WEFFT_OUTPUT, field);
    rules.in_place = false;
    rules.shared_dst = there;
    rules.src_scratch = there ? -1 : scratch;
    rules.dst_scratch = there ? scratch : -1;
    TRY(pairs_form(schedule, first, &trip->build.context->config));
    buffers_assign(schedule, first, &rules);
    for (size_t i = first; i < schedule->steps.count; i++) {
        struct step *step = &schedule->steps.at[i];
        step->offset[there ? BUFFER_SRC : BUFFER_DST] = offset;
        step->offset[BUFFER_FIELDS] = field * bytes;
    }
    buffers_rename(schedule, first, there ? BUFFER_SRC : BUFFER_FIELDS,
                   there ? BUFFER_FIELDS : BUFFER_DST);
    schedule->work_bytes[BUFFER_FIELDS] =
        max64(schedule->work_bytes[BUFFER_FIELDS], max64(1, (field + 1) * bytes));
    return WEFFT_OK;
}

/* `*moved` says whether there is anything ahead of the middle. */
static wefft_status take_there(struct trip *trip, int field, struct array *one, bool *moved)
{
    const struct array source = fields_of(trip, WEFFT_INPUT, field, 1);
    struct builder *builder = NULL;
    wefft_status status = open_builder(trip, source, source, &builder);
    THEN(status, go_there(trip, builder));
    *moved = status == WEFFT_OK && builder_rests_at(builder, one);
    free(builder);
    return status;
}

static wefft_status pointwise_in_place(const struct trip *trip, const struct array *one)
{
    const wefft_pointwise *function = &trip->spec->pointwise;
    struct schedule *schedule = trip->build.schedule;
    const size_t first = schedule->steps.count;
    struct builder *builder = NULL;
    wefft_status status = open_builder(trip, stacked(*one, function->inputs),
                                       stacked(*one, function->outputs), &builder);
    THEN(status, builder_pointwise(builder, &trip->halfway.pointwise));
    THEN(status, builder_finish(builder, 1));
    free(builder);
    for (size_t i = first; i < schedule->steps.count; i++)
        schedule->steps.at[i].from = schedule->steps.at[i].to = BUFFER_FIELDS;
    return status;
}

static wefft_status take_back(const struct trip *trip, int field, const struct array *one)
{
    struct builder *builder = NULL;
    wefft_status status =
        open_builder(trip, *one, fields_of(trip, WEFFT_OUTPUT, field, 1), &builder);
    THEN(status, go_back(trip, builder));
    free(builder);
    return status;
}

/* Small fields would only pay for more launches and messages. All ranks say the same. */
static bool is_worth_it(const struct spec *spec, const struct rank_context *context)
{
    enum { SMALL_BYTES = 2 << 20 };
    const struct layout whole = decomposition_domain(spec, spec->pointwise.side);
    const int64_t fields = max64(spec->pointwise.inputs, spec->pointwise.outputs);
    const int64_t value_bytes = spec_real_bytes(spec) * (spec_pointwise_is_real(spec) ? 1 : 2);
    return fields > 1 && ceil_div(layout_volume(&whole, 0), spec->ranks) * fields * value_bytes >
                             min64(SMALL_BYTES, context->config.tuning.room_bytes);
}

wefft_status operator_schedule_by_field(const struct spec *spec, const struct rank_context *context,
                                        struct buffer_rules rules, struct schedule *schedule,
                                        bool *done)
{
    struct trip trip = trip_of(spec, (struct build){context, schedule, .detour = false});
    struct array one = {0};
    *done = is_worth_it(spec, context);
    for (int field = 0; field < spec->pointwise.inputs && *done; field++) {
        const size_t first = schedule->steps.count;
        TRY(take_there(&trip, field, &one, done));
        if (*done) TRY(assign_buffers(&trip, rules, first, BUFFER_DST, &one, field));
    }
    if (!*done) return WEFFT_OK;
    TRY(pointwise_in_place(&trip, &one));
    for (int field = 0; field < spec->pointwise.outputs; field++) {
        const size_t first = schedule->steps.count;
        TRY(take_back(&trip, field, &one));
        TRY(assign_buffers(&trip, rules, first, BUFFER_SRC, &one, field));
    }
    return WEFFT_OK;
}
