#include "plan/builder.h"

#include "plan/fuse.h"
#include "plan/inplace/frugal.h"
#include "plan/scatter.h"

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

static enum format wire_format(const struct builder *builder)
{
    if (!builder->single_wire) return builder->format;
    return builder->format == FORMAT_REAL ? FORMAT_NARROW_REAL : FORMAT_NARROW;
}

void builder_start(struct builder *builder, const struct terminal *start)
{
    builder->held = start->layout;
    builder->layout = layout_packed(start->layout, start->layout.order);
    builder->format = plain_format(start->access.format);
    builder->work = (struct work){.sign = builder->sign, .load = start->access, .scale = 1};
}

void builder_restart(struct builder *builder, const struct layout *layout, enum format format)
{
    builder_start(builder, &(struct terminal){*layout, {.format = format}});
}

/* A strategy may see the caller's array through other axes, so this waits until the last moment. */
static void number_loads(struct builder *builder)
{
    if (builder->work.load.callback)
        builder->work.form[FORM_LOAD_NUMBER] = layout_numbering(&builder->held);
}

static wefft_status add_local_steps(struct builder *builder, struct draft *drafts, int count)
{
    const struct engine *engine = &builder->site->engine;
    for (struct draft *draft = drafts; draft < drafts + count; draft++) {
        const enum format format = (enum format)draft->pass.nest.shape.store_format;
        if (engine_fuses(engine) && fuse_filter(&builder->latest, draft))
            schedule_drop_step(builder->schedule);
        builder->latest = *draft;
        TRY(schedule_add_step(builder->schedule, STEP_LOCAL,
                              draft->elements * format_bytes(format, engine->precision)));
        struct step *step = LAST(builder->schedule->steps);
        step->may_overwrite = draft_may_overwrite(draft);
        TRY(draft_fit(draft, engine));
        TRY(APPEND(step->passes, draft->pass));
    }
    return WEFFT_OK;
}

static wefft_status add_work(struct builder *builder, const struct patch *from,
                             const struct patch *to)
{
    struct chain chain;
    if (builder->frugal) return frugal_work(builder, from, to);
    TRY(chain_plan(&builder->site->engine, &builder->work, from, to, &chain));
    return add_local_steps(builder, chain.draft, chain.count);
}

/* Does the work that was put off, into a layout with the same shares. Where those are several
 * patches, the work is only a copy, and needs no rows. */
static wefft_status settle_into(struct builder *builder, struct layout layout, enum format format)
{
    struct patch from[MAX_PATCHES], to[MAX_PATCHES];
    const struct layout settled = layout;
    if (layout_patches(&builder->held, builder->site->rank, from) > 1)
        builder->held.fold = layout.fold = 0;
    number_loads(builder);
    builder->work.store.format = format;
    if (builder->work.store.callback)
        builder->work.form[FORM_STORE_NUMBER] = layout_numbering(&layout);
    if (layout_patches(&builder->held, builder->site->rank, from) > 0) {
        layout_patches(&layout, builder->site->rank, to);
        TRY(add_work(builder, from, to));
    }
    builder_restart(builder, &settled, format);
    return WEFFT_OK;
}

wefft_status builder_settle(struct builder *builder, const int order[AXES])
{
    return settle_into(builder, layout_packed(builder->layout, order), builder->format);
}

static wefft_status settle_if(struct builder *builder, bool needed)
{
    return needed ? builder_settle(builder, builder->layout.order) : WEFFT_OK;
}

/* Whether the work could be done piece by piece. */
static bool is_elementwise(const struct builder *builder)
{
    const struct work *work = &builder->work;
    return work->axes == 0 && work->load.rides == 0 && work->store.rides == 0 &&
           !builder->held.paired;
}

/* Plans the work for each group of pieces. Only the last pass of a chain belongs to the exchange.
 */
static wefft_status add_exchange(struct builder *builder, struct scatter *scatter)
{
    const struct site *site = builder->site;
    struct patch held[MAX_PATCHES], share[MAX_PATCHES];
    layout_patches(&builder->held, site->rank, held);
    layout_patches(&builder->layout, site->rank, share);
    const bool piecewise = is_elementwise(builder);
    if (!piecewise && scatter->groups.count > 0 &&
        (scatter->groups.count > 1 || !patch_same_box(&scatter->groups.at->source, share))) {
        TRY(builder_settle(builder, scatter->to->order));
        TRY(scatter_survey(scatter, &builder->held));
        return add_exchange(builder, scatter);
    }
    number_loads(builder);
    builder->work.store.format = scatter->format;
    if (scatter->groups.count == 0) TRY(scatter_open_step(scatter, builder->schedule));
    EACH (const struct group, group, scatter->groups) {
        struct chain chain;
        const struct patch packed = patch_packed(group->source, scatter->to->order);
        TRY(chain_plan(&site->engine, &builder->work, piecewise ? &group->source : held, &packed,
                       &chain));
        TRY(add_local_steps(builder, chain.draft, chain.count - 1));
        if (group == scatter->groups.at) TRY(scatter_open_step(scatter, builder->schedule));
        TRY(scatter_add_passes(scatter, group, &chain.draft[chain.count - 1],
                               LAST(builder->schedule->steps)));
    }
    return WEFFT_OK;
}

static wefft_status exchange(struct builder *builder, const struct layout *layout)
{
    if (builder->frugal) return frugal_exchange(builder, layout);

    /* A callback must load each element once, even one that goes to two places. */
    TRY(settle_if(builder, layout->twice && builder->work.load.callback));
    struct scatter scatter = {.site = builder->site, .to = layout, .format = wire_format(builder)};
    wefft_status status =
        scatter_survey(&scatter, is_elementwise(builder) ? &builder->held : &builder->layout);
    THEN(status, add_exchange(builder, &scatter));
    scatter_free(&scatter);
    builder_restart(builder, layout, scatter.format);
    return status;
}

/* Whether the last store is spoken for, so that nothing more can come before it. */
static bool is_closed(const struct builder *builder)
{
    return builder->work.store.rides != 0 || (builder->work.axes && builder->format == FORMAT_REAL);
}

wefft_status builder_transform(struct builder *builder, axis_set axes)
{
    if (axes == 0) return WEFFT_OK;
    TRY(settle_if(builder, is_closed(builder)));
    builder->work.axes |= axes;
    builder->work.sign = builder->sign;
    return WEFFT_OK;
}

wefft_status builder_twiddle(struct builder *builder, int64_t order)
{
    TRY(settle_if(builder, builder->work.axes || is_closed(builder)));
    builder->work.sign = builder->sign;
    builder->work.twiddle_order = order;
    builder->work.form[FORM_ROW].weight[0] = 1;
    builder->work.form[FORM_COLUMN].weight[1] = 1;
    return WEFFT_OK;
}

wefft_status builder_ride_in(struct builder *builder, const struct ride_along *ride)
{
    struct work *work = &builder->work;
    const bool mixes = ride->rides & (RIDE_SPLIT | RIDE_JOIN); /* it loads each element twice */
    TRY(settle_if(builder, work->axes || work->load.rides || is_closed(builder) ||
                               (mixes && (work->twiddle_order || work->load.callback))));
    work->load.rides = ride->rides;
    work->load.rider = ride->rider;
    work->form[FORM_LOAD_POSITION] = ride->position;
    builder->format = FORMAT_COMPLEX;
    return WEFFT_OK;
}

void builder_ride_out(struct builder *builder, const struct ride_along *ride, enum format format)
{
    builder->work.store.rides = ride->rides;
    builder->work.store.rider = ride->rider;
    builder->work.form[FORM_STORE_POSITION] = ride->position;
    builder->format = format;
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
    builder->work.table = builder->schedule->chirps.count;
    return APPEND(builder->schedule->chirps, chirp);
}

wefft_status builder_move(struct builder *builder, const struct layout *layout)
{
    const struct layout packed = layout_packed(*layout, layout->order);
    if (!layout_same_shares(&builder->layout, layout, builder->site->ranks))
        return exchange(builder, &packed);
    builder->layout = layout_packed(packed, builder->layout.order);
    return WEFFT_OK;
}

wefft_status builder_finish(struct builder *builder, double scale)
{
    const struct terminal *end = &builder->end;
    const int ranks = builder->site->ranks;
    if (!layout_same_shares(&builder->layout, &end->layout, ranks)) {
        const bool lands = wire_format(builder) == end->access.format && !end->access.callback &&
                           layout_is_packed(&end->layout, ranks) && !builder->frugal;
        const bool scales_first = lands || (builder->frugal && builder->work.axes);
        const struct layout packed = layout_packed(end->layout, end->layout.order);
        builder->work.scale = scales_first ? scale : 1;
        TRY(exchange(builder, &packed));
        if (lands && !builder->detour) return WEFFT_OK;
        if (scales_first)
            scale = 1; /* a detour is this rank's own affair: the senders have scaled */
    } else if (builder->detour) {
        TRY(builder_settle(builder, end->layout.order));
    }
    builder->work.scale = scale;
    builder->work.store.callback = end->access.callback;
    builder->work.store.numbering = end->access.numbering;
    return settle_into(builder, end->layout, end->access.format);
}
