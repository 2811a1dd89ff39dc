#include "plan/builder/builder.h"

#include <math.h>

#include "plan/builder/redistribute.h"
#include "plan/pass/digits.h"
#include "tuning/radices.h"

/* ---- Questions ---- */

const struct build *builder_build(const struct builder *builder)
{
    return &builder->build;
}

const struct layout *builder_layout(const struct builder *builder)
{
    return &builder->layout;
}

enum format builder_format(const struct builder *builder)
{
    return builder->format;
}

bool builder_transforms(const struct builder *builder)
{
    return builder->work.axes != 0;
}

struct array builder_array(const struct builder *builder)
{
    return (struct array){builder->held, builder->work.load, builder->buffer};
}

const struct layout *builder_result(const struct builder *builder)
{
    return &builder->end.layout;
}

/* ---- Moves ---- */

/* Whether the deferred work ends in a store op, or the like, which no transform may follow. */
static bool is_closed(const struct builder *builder)
{
    return builder->work.store.ops != 0 || builder->work.pointwise ||
           builder->work.stores_components ||
           (builder->work.axes && builder->format == FORMAT_REAL);
}

/* A pass does about ten bits of an axis. */
static void count_work(const struct builder *builder, axis_set axes)
{
    for (int axis = 0; axis < AXES && builder->build.phases; axis++)
        if (axes & AXIS(axis))
            LAST(*builder->build.phases)->work +=
                deferred_total_bytes(builder) * fmax(1, log2((double)builder->layout.n[axis]) / 10);
}

wefft_status builder_transform(struct builder *builder, axis_set axes, int sign)
{
    if (axes == 0) return WEFFT_OK;
    count_work(builder, axes);
    TRY(flush_if(builder, is_closed(builder)));
    builder->work.axes |= axes;
    builder->work.sign = sign;
    return WEFFT_OK;
}

wefft_status builder_twiddle(struct builder *builder, int axis, int other, int64_t order, int sign)
{
    TRY(flush_if(builder, builder->work.axes || is_closed(builder)));
    builder->work.sign = sign;
    builder->work.twiddle_order = order;
    builder->work.form[FORM_ROW].weight[axis] = 1;
    builder->work.form[FORM_COLUMN].weight[other] = 1;
    return WEFFT_OK;
}

wefft_status builder_add_load_op(struct builder *builder, const struct axis_op *op)
{
    struct work *work = &builder->work;
    const bool mixes = op->ops & (OP_SPLIT | OP_JOIN); /* it loads each element twice */
    work->inward = op->ops & OP_JOIN;
    TRY(flush_if(builder, work->axes || work->load.ops || is_closed(builder) ||
                              (mixes && (work->twiddle_order || work->load.callback))));
    work->load.ops = op->ops;
    work->load.data = op->data;
    work->load.closes = op->closes;
    work->form[FORM_LOAD_POSITION] = op->position;
    builder->format = FORMAT_COMPLEX;
    return WEFFT_OK;
}

wefft_status builder_add_store_op(struct builder *builder, const struct axis_op *op,
                                  enum format format)
{
    TRY(flush_if(builder, is_closed(builder)));
    builder->work.store.closes = op->closes;
    builder->work.store.ops = op->ops;
    builder->work.store.data = op->data;
    builder->work.form[FORM_STORE_POSITION] = op->position;
    builder->format = format;
    return WEFFT_OK;
}

/* A pass can split a line that it has whole in local memory. Otherwise the next pass does that as
 * it loads, and makes the zero of an OP_ZERO by its guard alone. */
wefft_status builder_add_split(struct builder *builder, int axis, struct axis_op split)
{
    const struct kernel_config *config = &builder->build.context->config;
    const int64_t n = builder->layout.n[axis];
    const bool along = builder->build.context->ranks == 1; /* else an exchange may transpose it */
    if ((config->tuning.vectors || config->tuning.fuses) && builder->work.axes == AXIS(axis) &&
        !is_closed(builder) && n > 1 && radices_suffice(n) &&
        digits_choose(config, n, along).count == 1)
        return builder_add_store_op(builder, &split, FORMAT_COMPLEX);
    split.ops &= ~(unsigned)OP_ZERO;
    return builder_add_load_op(builder, &split);
}

void builder_resize(struct builder *builder, int axis, int64_t length)
{
    if (!builder->work.length[axis])
        builder->work.length[axis] =
            builder->work.axes & AXIS(axis) ? builder->layout.n[axis] : length;
    builder->layout.n[axis] = length;
}

wefft_status builder_use_table(struct builder *builder, struct chirp chirp)
{
    if (!builder->build.schedule) return WEFFT_OK;
    builder->work.table = builder->build.schedule->chirps.count;
    return APPEND(builder->build.schedule->chirps, chirp);
}

wefft_status builder_move(struct builder *builder, const struct layout *layout)
{
    struct layout to = layout_by_components(*layout, builder->layout.storage.by_components);
    for (int axis = BATCH_AXIS; axis < TUPLE_AXIS; axis++)
        to.n[axis] = builder->layout.n[axis];
    const int count = layout_split_count(&builder->layout);
    if (count > 1)
        to = layout_split(to, builder->build.context->ranks / count, count,
                          builder->build.split_axis);
    if (layout_same_boxes(&builder->layout, &to, builder->build.context->ranks))
        builder->layout = layout_packed(to, builder->layout.storage.order);
    else
        TRY(redistribute(builder, &to, BUFFER_NONE));

    /* Once the conjugates have arrived, the rows that are held stand only for themselves. */
    builder->held = layout_without_view(builder->held, VIEW_HERMITIAN);
    builder->layout = layout_without_view(builder->layout, VIEW_HERMITIAN);
    return WEFFT_OK;
}

wefft_status builder_flush(struct builder *builder)
{
    return flush_if(builder, !deferred_is_elementwise(builder) || is_closed(builder) ||
                                 builder->work.twiddle_order != 0);
}

double builder_take_scale(struct builder *builder)
{
    const double scale = builder->scale;
    builder->scale = 1;
    return scale;
}

wefft_status builder_pointwise(struct builder *builder, const struct pointwise *pointwise)
{
    struct work *work = &builder->work;
    const bool splits = pointwise->by_components && !builder->layout.storage.by_components;
    TRY(builder_flush(builder));
    if (splits) TRY(builder_split_components(builder));
    if (pointwise->axis != NO_AXIS) {
        const int64_t stored = builder->layout.n[pointwise->axis];
        if (pointwise->twiddle_order)
            TRY(builder_twiddle(builder, 0, 1, pointwise->twiddle_order, pointwise->there_sign));
        TRY(builder_add_load_op(builder, &pointwise->load));
        builder_resize(builder, pointwise->axis, pointwise->length);
        TRY(builder_transform(builder, AXIS(pointwise->axis), pointwise->back_sign));
        TRY(builder_add_store_op(builder, &pointwise->store, pointwise->result));
        builder_resize(builder, pointwise->axis, stored);
    }
    work->pointwise = pointwise;
    work->form[FORM_LOAD_POSITION] = work->form[FORM_STORE_POSITION] = pointwise->position;
    work->form[FORM_POINT] = pointwise->number;
    work->form[FORM_POINT].weight[BATCH_AXIS] = 0;
    builder->layout.n[BATCH_AXIS] = pointwise->outputs;
    count_work(builder, work->axes);
    if (builder->build.phases) LAST(*builder->build.phases)->has_function = true;
    if (splits) builder_join_components(builder);
    return WEFFT_OK;
}

/* ---- Other ways to see the same memory ---- */

static bool see_as_complex(struct layout *layout, struct access *access, int axis, int ranks)
{
    if (access->callback || layout_is_folded(layout) || !layout_can_be_complex(layout, axis, ranks))
        return false;
    *layout = layout_as_complex(*layout, axis);
    access->format = access->format == FORMAT_REAL ? FORMAT_COMPLEX : FORMAT_NARROW;
    return true;
}

bool builder_read_as_complex(struct builder *builder, int axis)
{
    if (!deferred_is_elementwise(builder) ||
        !see_as_complex(&builder->held, &builder->work.load, axis, builder->build.context->ranks))
        return false;
    builder->layout.n[axis] /= 2;
    builder->format = FORMAT_COMPLEX;
    return true;
}

bool builder_write_as_complex(struct builder *builder, int axis)
{
    return see_as_complex(&builder->end.layout, &builder->end.access, axis,
                          builder->build.context->ranks);
}

wefft_status builder_split_components(struct builder *builder)
{
    const struct work *work = &builder->work;
    TRY(flush_if(builder, !deferred_is_elementwise(builder) || is_closed(builder) ||
                              work->load.callback || work->load.format == FORMAT_PLANAR));
    builder->held = layout_by_components(builder->held, true);
    builder->layout = layout_by_components(builder->layout, true);
    builder->work.load.format = component_format(work->load.format);
    builder->format = FORMAT_REAL;
    return WEFFT_OK;
}

void builder_join_components(struct builder *builder)
{
    builder->layout = layout_by_components(builder->layout, false);
    builder->work.stores_components = true;
    builder->format = FORMAT_COMPLEX;
}

wefft_status builder_reinterpret(struct builder *builder, const struct layout *before,
                                 const struct layout *after, enum format format)
{
    const struct layout packed = layout_packed(builder->layout, after->storage.order);
    struct layout seen = *after;
    seen.distribution.split = packed.distribution.split;
    const struct array to = {before ? *before : packed, .access.format = builder->format};
    TRY(flush_into(builder, &to, 1));
    deferred_start(builder, &seen, (struct access){.format = format});
    return WEFFT_OK;
}

/* ---- The last move ---- */

/* From boxes that are those of the result. */
static wefft_status store_result(struct builder *builder)
{
    const struct array *end = &builder->end;
    TRY(flush_if(builder, builder->work.stores_components &&
                              (end->access.callback || end->access.format == FORMAT_PLANAR)));
    return flush_into(builder, end, builder->scale);
}

/* Whether an exchange can deliver the array just as the result has it. Messages from a fold are too
 * uneven to be unpacked there. The blocks of a split get there only by unpacking. */
static bool can_receive_result(const struct builder *builder)
{
    const struct rank_context *context = builder->build.context;
    const struct array *end = &builder->end;
    const struct layout whole = layout_without_split(end->layout);
    const int count = layout_split_count(&end->layout);
    if (context->messages ? layout_is_folded(&builder->layout) : count > 1) return false;
    return !builder->build.in_place && redistribute_format(builder) == end->access.format &&
           !end->access.callback && layout_is_packed(&whole, context->ranks / count);
}

static wefft_status finish(struct builder *builder)
{
    const struct array *end = &builder->end;
    if (layout_same_boxes(&builder->layout, &end->layout, builder->build.context->ranks))
        return store_result(builder);

    /* All ranks must scale on the same side of the exchange. In place, the scale is free on a
     * transform, and might take a pass of its own afterwards. */
    const bool receives = can_receive_result(builder);
    if (receives || (builder->build.in_place && builder->work.axes))
        builder->work.scale = builder_take_scale(builder);
    TRY(redistribute(builder, &end->layout, receives ? end->buffer : BUFFER_NONE));
    return receives && builder->buffer == end->buffer ? WEFFT_OK : store_result(builder);
}

wefft_status builder_run(const struct build *build, const struct array *from,
                         const struct array *to, double scale, builder_moves *moves, void *state)
{
    const size_t steps = build->schedule ? build->schedule->steps.count : 0;
    struct builder builder = {*build, *to, scale, steps, .buffer = from->buffer};
    deferred_start(&builder, &from->layout, from->access);
    TRY(moves(&builder, state));
    return build->schedule ? finish(&builder) : WEFFT_OK;
}
