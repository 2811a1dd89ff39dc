#include "plan/builder.h"

#include <string.h>

#include "plan/endpoint.h"
#include "plan/inplace/exchange.h"
#include "plan/inplace/work.h"
#include "plan/pass/digits.h"
#include "plan/pass/fuse.h"
#include "plan/scatter.h"

struct builder {
    struct build build;
    bool single_wire;
    struct endpoint end;

    struct layout held;   /* where the array is in memory */
    struct work work;     /* what has been put off */
    struct layout layout; /* the shares once that is done, */
    enum format format;   /* and whether the elements are then complex, real or bytes */

    struct draft latest; /* of a local step, */
    size_t latest_end;   /* and the number of steps up to and with it */
};

/* ---- Work that was put off ---- */

/* The format in which wefft itself would keep such elements. */
static enum format plain_format(enum format format)
{
    switch (format) {
    case FORMAT_REAL:
    case FORMAT_NARROW_REAL: return FORMAT_REAL;
    case FORMAT_BYTE: return FORMAT_BYTE;
    default: return FORMAT_COMPLEX;
    }
}

/* That of the parts of an interleaved element. */
static enum format part_format(enum format format)
{
    return format == FORMAT_NARROW ? FORMAT_NARROW_REAL : FORMAT_REAL;
}

static enum format wire_format(const struct builder *builder)
{
    if (!builder->single_wire) return builder->format;
    return builder->format == FORMAT_REAL ? FORMAT_NARROW_REAL : FORMAT_NARROW;
}

/* Sets the array that the work starts from, with nothing put off. */
static void start_from(struct builder *builder, const struct endpoint *start)
{
    builder->held = start->layout;
    builder->layout = layout_packed(start->layout, start->layout.storage.order);
    builder->format = plain_format(start->access.format);
    builder->work = (struct work){.sign = WEFFT_FORWARD, .load = start->access, .scale = 1};
}

/* The same, from an array of wefft's own. */
static void restart(struct builder *builder, const struct layout *layout, enum format format)
{
    start_from(builder, &(struct endpoint){*layout, {.format = format}});
}

/* A strategy may see the caller's array through other axes, so this waits until the last moment. */
static void number_loads(struct builder *builder)
{
    if (builder->work.load.callback)
        builder->work.form[FORM_LOAD_NUMBER] = layout_numbering(&builder->held);
}

static wefft_status add_local_steps(struct builder *builder, struct draft *drafts, int count)
{
    const struct kernel_config *config = &builder->build.site->config;
    for (struct draft *draft = drafts; draft < drafts + count; draft++) {
        const enum format format = (enum format)draft->pass.nest.shape.store_format;
        const bool follows_latest = builder->latest_end == builder->build.schedule->steps.count;
        if (config_fuses(config) && follows_latest && fuse_filter(&builder->latest, draft))
            schedule_drop_step(builder->build.schedule);
        builder->latest = *draft;
        builder->latest_end = builder->build.schedule->steps.count + 1;
        TRY(schedule_add_step(builder->build.schedule, STEP_LOCAL,
                              draft->elements * format_bytes(format, config->precision)));
        struct step *step = LAST(builder->build.schedule->steps);
        step->may_overwrite = draft_may_overwrite(draft);
        TRY(draft_fit(draft, config));
        TRY(APPEND(step->local, draft->pass));
    }
    return WEFFT_OK;
}

static wefft_status add_work(struct builder *builder, const struct patch *from,
                             const struct patch *to)
{
    struct chain chain;
    if (builder->build.intermediates) return WEFFT_OK;
    if (builder->build.in_place)
        return in_place_add_work(builder->build.in_place, builder->work, from, to);
    TRY(chain_plan(&builder->build.site->config, &builder->work, from, to, &chain));
    return add_local_steps(builder, chain.draft, chain.count);
}

static bool has_gap(const struct layout *layout)
{
    return layout_is_folded(layout) && layout->gap.length > 0;
}

/* Does the work that was put off, into a layout with the same shares. Where those are several
 * patches or have a gap, the work is only a copy, and needs no rows. */
static wefft_status settle_into(struct builder *builder, struct layout layout, enum format format)
{
    struct patch from[MAX_PATCHES], to[MAX_PATCHES];
    const struct layout settled = layout;
    if (layout_patches(&builder->held, builder->build.site->rank, from) > 1 ||
        has_gap(&builder->held)) {
        builder->held = layout_without_view(builder->held, VIEW_FOLDED);
        layout = layout_without_view(layout, VIEW_FOLDED);
    }
    number_loads(builder);
    builder->work.store.format = builder->work.stores_parts ? part_format(format) : format;
    if (builder->work.stores_parts) layout = layout_by_parts(layout, true);
    if (builder->work.store.callback)
        builder->work.form[FORM_STORE_NUMBER] = layout_numbering(&layout);
    if (layout_patches(&builder->held, builder->build.site->rank, from) > 0) {
        layout_patches(&layout, builder->build.site->rank, to);
        TRY(add_work(builder, from, to));
    }
    restart(builder, &settled, format);
    return WEFFT_OK;
}

/* The same, into an array of wefft's own with this order of its axes. */
static wefft_status settle(struct builder *builder, const int order[AXES])
{
    return settle_into(builder, layout_packed(builder->layout, order), builder->format);
}

static wefft_status settle_if(struct builder *builder, bool needed)
{
    return needed ? settle(builder, builder->layout.storage.order) : WEFFT_OK;
}

/* ---- Exchanges ---- */

/* Whether the work could be done piece by piece. */
static bool is_elementwise(const struct builder *builder)
{
    const struct work *work = &builder->work;
    return work->axes == 0 && work->load.ops == 0 && work->store.ops == 0 &&
           !builder->held.storage.paired;
}

static bool changes_nothing(const struct builder *builder)
{
    const struct work *work = &builder->work;
    return is_elementwise(builder) && !work->load.callback && work->twiddle_order == 0 &&
           work->scale == 1 && work->load.format == wire_format(builder);
}

/* Plans the work for each group of pieces. Only the last pass of a chain belongs to the exchange.
 */
static wefft_status add_exchange(struct builder *builder, struct scatter *scatter)
{
    const struct site *site = builder->build.site;
    struct patch held[MAX_PATCHES], share[MAX_PATCHES];
    layout_patches(&builder->held, site->rank, held);
    layout_patches(&builder->layout, site->rank, share);
    const bool piecewise = is_elementwise(builder);
    const int *order = scatter->reshape.to->storage.order;
    if (!piecewise && scatter->groups.count > 0 &&
        (scatter->groups.count > 1 || !patch_same_box(&scatter->groups.at->source, share))) {
        TRY(settle(builder, order));
        TRY(scatter_find_pieces(scatter, &builder->held, changes_nothing(builder)));
        return add_exchange(builder, scatter);
    }
    number_loads(builder);
    builder->work.store.format = scatter->reshape.format;
    if (scatter->groups.count == 0) TRY(scatter_open_step(scatter, builder->build.schedule));
    EACH (const struct group, group, scatter->groups) {
        struct chain chain;
        const struct patch packed = patch_packed(group->source, order);
        TRY(chain_plan(&site->config, &builder->work, piecewise ? &group->source : held, &packed,
                       &chain));
        TRY(add_local_steps(builder, chain.draft, chain.count - 1));
        if (group == scatter->groups.at) TRY(scatter_open_step(scatter, builder->build.schedule));
        TRY(scatter_add_passes(scatter, group, &chain.draft[chain.count - 1],
                               &LAST(builder->build.schedule->steps)->exchange));
    }
    return arrival_unpack(&scatter->reshape, builder->build.schedule);
}

static wefft_status exchange_by_scatter(struct builder *builder, struct layout layout,
                                        bool into_result)
{
    const struct site *site = builder->build.site;
    if (site->messages && !into_result)
        layout = arrival_reorder(&builder->layout, &layout, builder->format);

    /* A callback must load each element once, even one that goes to two places; and no affine form
     * numbers the elements on both sides of a gap. */
    const bool twice = layout.view.kind == VIEW_HERMITIAN && layout.view.hermitian.twice;
    TRY(settle_if(builder, (twice || has_gap(&builder->held)) && builder->work.load.callback));
    const struct layout landed = layout;
    const enum format format = wire_format(builder);
    if (builder->work.stores_parts) {
        builder->work.stores_parts = false;
        builder->format = FORMAT_REAL;
        builder->layout = layout_by_parts(builder->layout, true);
        layout = layout_by_parts(layout, true);
    }
    struct scatter scatter = {.reshape = {site, .to = &layout, .format = wire_format(builder),
                                          .into_result = into_result}};
    wefft_status status =
        scatter_find_pieces(&scatter, is_elementwise(builder) ? &builder->held : &builder->layout,
                            changes_nothing(builder));
    THEN(status, add_exchange(builder, &scatter));
    scatter_free(&scatter);
    restart(builder, &landed, format);
    return status;
}

static wefft_status exchange_in_place(struct builder *builder, const struct layout *layout)
{
    struct layout to = *layout;
    if (in_place_needs_digit_axis(&to)) {
        const int digit = to.distribution.cut[0].parts;
        TRY(settle(builder, builder->layout.storage.order));
        const struct layout here = in_place_with_digit_axis(builder->layout, digit);
        restart(builder, &here, builder->format);
        to = in_place_with_digit_axis(to, digit);
    }
    int order[AXES];
    TRY(in_place_choose_order(builder->build.in_place, &builder->layout, &to, order));
    to = layout_packed(to, order);

    /* A twiddle that would need a pass of its own here waits for the transpose that follows. */
    const struct work work = builder->work;
    const bool waits = work.axes == 0 && !work.load.callback && work.twiddle_order != 0 &&
                       memcmp(order, builder->held.storage.order, sizeof order) == 0;
    if (waits) builder->work = (struct work){.sign = work.sign, .load = work.load, .scale = 1};
    TRY(settle(builder, order));
    TRY(in_place_add_exchange(builder->build.in_place, &builder->held, &to));

    to = layout_packed(*layout, order);
    restart(builder, &to, builder->format);
    if (waits) builder->work = work;
    return WEFFT_OK;
}

static wefft_status note_exchange(struct builder *builder, const struct layout *layout)
{
    struct intermediates *noted = builder->build.intermediates;
    if (noted->count == MOST_INTERMEDIATES)
        return FAIL(WEFFT_UNSUPPORTED, "low_memory allows a plan at most %d exchanges",
                    MOST_INTERMEDIATES);
    noted->layout[noted->count++] = *layout;
    restart(builder, layout, builder->format);
    return WEFFT_OK;
}

static wefft_status exchange(struct builder *builder, const struct layout *layout, bool into_result)
{
    const struct layout packed = layout_packed(*layout, layout->storage.order);
    if (builder->build.intermediates) return note_exchange(builder, &packed);
    if (builder->build.in_place) return exchange_in_place(builder, &packed);
    return exchange_by_scatter(builder, packed, into_result);
}

/* ---- Questions ---- */

const struct site *builder_site(const struct builder *builder)
{
    return builder->build.site;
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

const struct layout *builder_result(const struct builder *builder)
{
    return &builder->end.layout;
}

/* ---- Moves ---- */

/* Whether the last store is spoken for, so that nothing more can come before it. */
static bool is_closed(const struct builder *builder)
{
    return builder->work.store.ops != 0 || builder->work.stores_parts ||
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
    TRY(settle_if(builder, builder->work.axes || is_closed(builder)));
    builder->work.sign = sign;
    builder->work.twiddle_order = order;
    builder->work.form[FORM_ROW].weight[0] = 1;
    builder->work.form[FORM_COLUMN].weight[1] = 1;
    return WEFFT_OK;
}

wefft_status builder_add_load_op(struct builder *builder, const struct axis_op *op)
{
    struct work *work = &builder->work;
    const bool mixes = op->ops & (OP_SPLIT | OP_JOIN); /* it loads each element twice */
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

/* A GPU can split a line that it has whole in local memory. Otherwise the next pass does that as it
 * loads, and makes the zero of an OP_ZERO by its guard alone. */
wefft_status builder_add_split(struct builder *builder, int axis, struct axis_op split)
{
    const struct kernel_config *config = &builder->build.site->config;
    const int64_t n = builder->layout.n[axis];
    if (config_fuses(config) && builder->work.axes == AXIS(axis) && !is_closed(builder) &&
        n > config->tuning.max_radix && digits_choose(config, n, false).count == 1)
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
    const struct layout to = layout_by_parts(*layout, builder->layout.storage.by_parts);
    if (!layout_same_shares(&builder->layout, &to, builder->build.site->ranks))
        return exchange(builder, &to, false);
    builder->layout = layout_packed(to, builder->layout.storage.order);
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
    if (!is_elementwise(builder) ||
        !pair(&builder->held, &builder->work.load, axis, builder->build.site->ranks))
        return false;
    builder->layout.n[axis] /= 2;
    builder->format = FORMAT_COMPLEX;
    return true;
}

bool builder_pair_result(struct builder *builder, int axis)
{
    return pair(&builder->end.layout, &builder->end.access, axis, builder->build.site->ranks);
}

wefft_status builder_see_parts(struct builder *builder)
{
    const struct work *work = &builder->work;
    TRY(settle_if(builder, !is_elementwise(builder) || is_closed(builder) || work->load.callback ||
                               work->load.format == FORMAT_PLANAR));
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
    TRY(settle(builder, layout->storage.order));
    restart(builder, layout, format);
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
    return settle_into(builder, end->layout, end->access.format);
}

/* Whether an exchange can leave the array just as the caller wants it. */
static bool can_land_in_result(const struct builder *builder)
{
    const struct endpoint *end = &builder->end;
    return !builder->build.in_place && wire_format(builder) == end->access.format &&
           !end->access.callback && layout_is_packed(&end->layout, builder->build.site->ranks);
}

static wefft_status finish(struct builder *builder, double scale)
{
    const struct layout *result = &builder->end.layout;
    if (layout_same_shares(&builder->layout, result, builder->build.site->ranks)) {
        if (builder->build.detour) TRY(settle(builder, result->storage.order));
        return store_result(builder, scale);
    }

    /* A detour is this rank's own affair, so it may not change which end of the exchange scales. */
    if (can_land_in_result(builder)) {
        builder->work.scale = scale;
        TRY(exchange(builder, result, true));
        return builder->build.detour ? store_result(builder, 1) : WEFFT_OK;
    }

    /* In place, the scale is free on a transform, and might take a pass of its own later. */
    const bool senders_scale = builder->build.in_place && builder->work.axes;
    builder->work.scale = senders_scale ? scale : 1;
    TRY(exchange(builder, result, false));
    return store_result(builder, senders_scale ? 1 : scale);
}

wefft_status builder_run(const struct build *build, const struct spec *spec,
                         const struct task *task, builder_moves *moves)
{
    const struct endpoint source = endpoint_source(spec, task);
    struct builder builder = {.build = *build,
                              .single_wire = spec->problem.single_wire,
                              .end = endpoint_result(spec, task)};
    start_from(&builder, &source);
    wefft_status status = moves(spec, task, &builder);
    THEN(status, finish(&builder, task->scale));
    if (status != WEFFT_OK) schedule_free(build->schedule);
    return status;
}
