#include "plan/builder.h"

#include <stdlib.h>

#include "plan/pass/digits.h"
#include "plan/redistribute.h"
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
    return builder->work.store.ops != 0 || builder->work.turn || builder->work.stores_parts ||
           (builder->work.axes && builder->format == FORMAT_REAL);
}

wefft_status builder_transform(struct builder *builder, axis_set axes, int sign)
{
    if (axes == 0) return WEFFT_OK;
    TRY(settle_if(builder, is_closed(builder)));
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
    TRY(settle_if(builder, builder->work.axes || is_closed(builder)));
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
    TRY(settle_if(builder, work->axes || work->load.ops || is_closed(builder) ||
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
    TRY(settle_if(builder, is_closed(builder)));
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
    struct layout to = layout_by_parts(*layout, builder->layout.storage.by_parts);
    for (int axis = BATCH_AXIS; axis < TUPLE_AXIS; axis++)
        to.n[axis] = builder->layout.n[axis];
    if (!layout_same_shares(&builder->layout, &to, builder->build.context->ranks))
        return redistribute(builder, &to, false);
    builder->layout = layout_packed(to, builder->layout.storage.order);
    return WEFFT_OK;
}

wefft_status builder_settle(struct builder *builder)
{
    return settle_if(builder, !deferred_is_elementwise(builder) || is_closed(builder) ||
                                  builder->work.twiddle_order != 0);
}

bool builder_rests_at(const struct builder *builder, struct endpoint *place)
{
    *place = (struct endpoint){builder->held, builder->work.load};
    return builder->has_moved;
}

wefft_status builder_turn(struct builder *builder, const struct turn *turn)
{
    struct work *work = &builder->work;
    const bool parts = turn->by_parts && !builder->layout.storage.by_parts;
    TRY(builder_settle(builder));
    if (parts) TRY(builder_see_parts(builder));
    if (turn->axis != NO_AXIS) {
        const int64_t stored = builder->layout.n[turn->axis];
        if (turn->twiddle_order)
            TRY(builder_twiddle(builder, turn->twiddle_order, turn->there_sign));
        TRY(builder_add_load_op(builder, &turn->load));
        builder_resize(builder, turn->axis, turn->length);
        TRY(builder_transform(builder, AXIS(turn->axis), turn->back_sign));
        TRY(builder_add_store_op(builder, &turn->store, turn->result));
        builder_resize(builder, turn->axis, stored);
    }
    work->turn = turn;
    work->form[FORM_LOAD_POSITION] = work->form[FORM_STORE_POSITION] = turn->position;
    work->form[FORM_POINT] = turn->number;
    work->form[FORM_POINT].weight[BATCH_AXIS] = 0;
    builder->layout.n[BATCH_AXIS] = turn->outputs;
    if (parts) builder_join_parts(builder);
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
    if (access->callback || layout_is_folded(layout) || !layout_can_pair(layout, axis, ranks))
        return false;
    *layout = layout_paired(*layout, axis);
    access->format = access->format == FORMAT_REAL ? FORMAT_COMPLEX : FORMAT_NARROW;
    return true;
}

bool builder_pair_reals(struct builder *builder, int axis)
{
    if (!deferred_is_elementwise(builder) ||
        !pair(&builder->held, &builder->work.load, axis, builder->build.context->ranks))
        return false;
    builder->layout.n[axis] /= 2;
    builder->format = FORMAT_COMPLEX;
    return true;
}

bool builder_pair_result(struct builder *builder, int axis)
{
    return pair(&builder->end.layout, &builder->end.access, axis, builder->build.context->ranks);
}

wefft_status builder_see_parts(struct builder *builder)
{
    const struct work *work = &builder->work;
    TRY(settle_if(builder, !deferred_is_elementwise(builder) || is_closed(builder) ||
                               work->load.callback || work->load.format == FORMAT_PLANAR));
    builder->held = layout_by_parts(builder->held, true);
    builder->layout = layout_by_parts(builder->layout, true);
    builder->work.load.format = part_format(work->load.format);
    builder->format = FORMAT_REAL;
    return WEFFT_OK;
}

void builder_join_parts(struct builder *builder)
{
    builder->layout = layout_by_parts(builder->layout, false);
    builder->work.stores_parts = true;
    builder->format = FORMAT_COMPLEX;
}

wefft_status builder_reinterpret(struct builder *builder, const struct layout *layout,
                                 enum format format)
{
    TRY(settle_into(builder, layout_packed(builder->layout, layout->storage.order),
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
    const struct endpoint *end = &builder->end;
    TRY(settle_if(builder, builder->work.stores_parts &&
                               (end->access.callback || end->access.format == FORMAT_PLANAR)));
    builder->work.scale = scale;
    builder->work.store.callback = end->access.callback;
    builder->work.store.numbering = end->access.numbering;
    builder->work.store.folded = end->access.folded;
    return settle_into(builder, end->layout, end->access.format);
}

/* Whether an exchange can leave the array just as the caller wants it. Messages from a fold are
 * too uneven to be unpacked there. */
static bool can_land_in_result(const struct builder *builder)
{
    const struct endpoint *end = &builder->end;
    if (builder->build.context->messages && layout_is_folded(&builder->layout)) return false;
    return !builder->build.in_place && redistribute_format(builder) == end->access.format &&
           !end->access.callback && layout_is_packed(&end->layout, builder->build.context->ranks);
}

wefft_status builder_finish(struct builder *builder, double scale)
{
    const struct layout *result = &builder->end.layout;
    if (layout_same_shares(&builder->layout, result, builder->build.context->ranks)) {
        if (builder->build.detour) TRY(settle(builder, result->storage.order));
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
                          const struct endpoint *start, const struct endpoint *end,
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
    const struct endpoint source = endpoint_source(spec, task), end = endpoint_result(spec, task);
    struct builder *builder = NULL;
    wefft_status status = builder_open(build, spec, &source, &end, &builder);
    THEN(status, moves(spec, task, builder));
    THEN(status, builder_finish(builder, builder->has_scaled ? 1 : task->scale));
    free(builder);
    if (status != WEFFT_OK) schedule_free(build->schedule);
    return status;
}
