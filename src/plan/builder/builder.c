#include "plan/builder/builder.h"

#include <stdlib.h>

#include "plan/builder/redistribute.h"
#include "plan/pass/digits.h"
#include "tuning/radices.h"

/* ---- Questions ---- */

const struct rank_context *builder_context(const struct builder *builder)
{
    return builder->build.context;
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

bool builder_is_in_place(const struct builder *builder)
{
    return builder->build.in_place || builder->build.intermediates;
}

const struct layout *builder_result(const struct builder *builder)
{
    return &builder->end.layout;
}

/* ---- Moves ---- */

/* Whether the last store is spoken for, so that nothing more can come before it. */
static bool is_closed(const struct builder *builder)
{
    return builder->work.store.ops != 0 || builder->work.pointwise ||
           builder->work.stores_components ||
           (builder->work.axes && builder->format == FORMAT_REAL);
}

wefft_status builder_transform(struct builder *builder, axis_set axes, int sign)
{
    if (axes == 0) return WEFFT_OK;
    TRY(flush_if(builder, is_closed(builder)));
    builder->work.axes |= axes;
    builder->work.sign = sign;
    return WEFFT_OK;
}

wefft_status builder_twiddle(struct builder *builder, int64_t order, int sign)
{
    return builder_twiddle_axes(builder, 0, 1, order, sign);
}

wefft_status builder_twiddle_axes(struct builder *builder, int axis, int other, int64_t order,
                                  int sign)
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
    builder->work.table = builder->build.schedule->chirps.count;
    return APPEND(builder->build.schedule->chirps, chirp);
}

wefft_status builder_move(struct builder *builder, const struct layout *layout)
{
    struct layout to = layout_by_components(*layout, builder->layout.storage.by_components);
    for (int axis = BATCH_AXIS; axis < TUPLE_AXIS; axis++)
        to.n[axis] = builder->layout.n[axis];
    if (!layout_same_boxes(&builder->layout, &to, builder->build.context->ranks))
        return redistribute(builder, &to, false);
    builder->layout = layout_packed(to, builder->layout.storage.order);
    return WEFFT_OK;
}

wefft_status builder_flush(struct builder *builder)
{
    return flush_if(builder, !deferred_is_elementwise(builder) || is_closed(builder) ||
                                 builder->work.twiddle_order != 0);
}

bool builder_rests_at(const struct builder *builder, struct array *place)
{
    *place = (struct array){builder->held, builder->work.load};
    return builder->has_moved;
}

wefft_status builder_pointwise(struct builder *builder, const struct pointwise *pointwise)
{
    struct work *work = &builder->work;
    const bool parts = pointwise->by_components && !builder->layout.storage.by_components;
    TRY(builder_flush(builder));
    if (parts) TRY(builder_split_components(builder));
    if (pointwise->axis != NO_AXIS) {
        const int64_t stored = builder->layout.n[pointwise->axis];
        if (pointwise->twiddle_order)
            TRY(builder_twiddle(builder, pointwise->twiddle_order, pointwise->there_sign));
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
    if (parts) builder_join_components(builder);
    return WEFFT_OK;
}

/* ---- Other ways to see the same memory ---- */

void builder_fold_source(struct builder *builder, int64_t length, int axis)
{
    builder->held = layout_folded(builder->held, length, axis);
    builder->layout = layout_folded(builder->layout, length, axis);
}

void builder_fold_result(struct builder *builder, int64_t length, int axis)
{
    builder->end.layout = layout_folded(builder->end.layout, length, axis);
}

static bool pair(struct layout *layout, struct access *access, int axis, int ranks)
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
        !pair(&builder->held, &builder->work.load, axis, builder->build.context->ranks))
        return false;
    builder->layout.n[axis] /= 2;
    builder->format = FORMAT_COMPLEX;
    return true;
}

bool builder_write_as_complex(struct builder *builder, int axis)
{
    return pair(&builder->end.layout, &builder->end.access, axis, builder->build.context->ranks);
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

wefft_status builder_reinterpret(struct builder *builder, const struct layout *layout,
                                 enum format format)
{
    TRY(flush_into(builder, layout_packed(builder->layout, layout->storage.order),
                   builder->format));
    deferred_restart(builder, layout, format);
    return WEFFT_OK;
}

void builder_drop_hermitian_view(struct builder *builder)
{
    builder->held = layout_without_view(builder->held, VIEW_HERMITIAN);
    builder->layout = layout_without_view(builder->layout, VIEW_HERMITIAN);
}

/* ---- The last move ---- */

/* From shares that are those of the result. */
static wefft_status store_result(struct builder *builder, double scale)
{
    const struct array *end = &builder->end;
    TRY(flush_if(builder, builder->work.stores_components &&
                              (end->access.callback || end->access.format == FORMAT_PLANAR)));
    builder->work.scale = scale;
    builder->work.store.callback = end->access.callback;
    builder->work.store.numbering = end->access.numbering;
    builder->work.store.folded = end->access.folded;
    return flush_into(builder, end->layout, end->access.format);
}

/* Whether an exchange can leave the array just as the caller wants it. Messages from a fold are
 * too uneven to be unpacked there. */
static bool can_land_in_result(const struct builder *builder)
{
    const struct array *end = &builder->end;
    if (builder->build.context->messages && layout_is_folded(&builder->layout)) return false;
    return !builder->build.in_place && redistribute_format(builder) == end->access.format &&
           !end->access.callback && layout_is_packed(&end->layout, builder->build.context->ranks);
}

wefft_status builder_finish(struct builder *builder, double scale)
{
    const struct layout *result = &builder->end.layout;
    if (layout_same_boxes(&builder->layout, result, builder->build.context->ranks)) {
        if (builder->build.detour) TRY(flush(builder, result->storage.order));
        return store_result(builder, scale);
    }

    /* A detour is this rank's own affair, so it may not change which end of the exchange scales. */
    if (can_land_in_result(builder)) {
        builder->work.scale = scale;
        TRY(redistribute(builder, result, true));
        return builder->build.detour ? store_result(builder, 1) : WEFFT_OK;
    }

    /* In place, the scale is free on a transform, and might take a pass of its own later. */
    const bool senders_scale = builder->build.in_place && builder->work.axes;
    builder->work.scale = senders_scale ? scale : 1;
    TRY(redistribute(builder, result, false));
    return store_result(builder, senders_scale ? 1 : scale);
}

/* ---- The whole ---- */

/* A 1D array may pass for a matrix. Without a tuple, its axis only ever counts the two parts. */
static axis_set mixed_axes(const struct spec *spec)
{
    axis_set axes = spec->problem.tuple == 1 ? AXIS(TUPLE_AXIS) : 0;
    for (int k = 0; k < spec->problem.ndim; k++)
        if (spec->axis[k].transform != TRANSFORM_NONE)
            axes |= spec->problem.ndim == 1 ? AXIS(0) | AXIS(1) : AXIS(k);
    return axes;
}

wefft_status builder_open(const struct build *build, const struct spec *spec,
                          const struct array *start, const struct array *end,
                          struct builder **builder)
{
    *builder = malloc(sizeof **builder);
    if (!*builder) return OUT_OF_HOST_MEMORY();
    **builder = (struct builder){.build = *build,
                                 .single_wire = spec->problem.single_wire,
                                 .mixed = mixed_axes(spec),
                                 .first_step = build->schedule->steps.count,
                                 .end = *end};
    deferred_start(*builder, start);
    return WEFFT_OK;
}

wefft_status builder_run(const struct build *build, const struct spec *spec,
                         const struct task *task, builder_moves *moves)
{
    const struct array source = endpoint_source(spec, task), end = endpoint_result(spec, task);
    struct builder *builder = NULL;
    wefft_status status = builder_open(build, spec, &source, &end, &builder);
    THEN(status, moves(spec, task, builder));
    THEN(status, builder_finish(builder, builder->has_scaled ? 1 : task->scale));
    free(builder);
    if (status != WEFFT_OK) schedule_free(build->schedule);
    return status;
}
