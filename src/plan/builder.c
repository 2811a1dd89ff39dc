#include "plan/builder.h"

#include "plan/scatter.h"

static int64_t element_bytes(const struct builder *builder, enum format format)
{
    return format_bytes(format, builder->site->engine.precision);
}

/* Starts afresh, with nothing put off, from an array in this layout and format. */
static void restart(struct builder *builder, const struct layout *layout, enum format format)
{
    builder->layout = *layout;
    builder->work = (struct work){.sign = builder->work.sign, .load_format = format, .scale = 1};
}

static wefft_status add_local_steps(struct builder *builder, struct draft *drafts, int count)
{
    for (struct draft *draft = drafts; draft < drafts + count; draft++) {
        const enum format format = (enum format)draft->pass.nest.shape.store_format;
        TRY(schedule_add_step(builder->schedule, STEP_LOCAL,
                              draft->elements * element_bytes(builder, format)));
        struct step *step = LAST(builder->schedule->steps);
        step->may_overwrite = draft_may_overwrite(draft);
        TRY(draft_fit(draft, &builder->site->engine));
        TRY(APPEND(step->passes, draft->pass));
    }
    return WEFFT_OK;
}

/* Does the work that was put off, leaving the array in a layout with the same shares. */
static wefft_status settle(struct builder *builder, const struct layout *layout, enum format format)
{
    struct patch from[MAX_PATCHES], to[MAX_PATCHES];
    builder->work.store_format = format;
    if (layout_patches(&builder->layout, builder->site->rank, from) > 0) {
        struct chain chain;
        layout_patches(layout, builder->site->rank, to);
        TRY(chain_plan(&builder->site->engine, &builder->work, from, to, &chain));
        TRY(add_local_steps(builder, chain.draft, chain.count));
    }
    restart(builder, layout, format);
    return WEFFT_OK;
}

/* The present shares, in the memory order of `model`. */
static struct layout reordered(const struct builder *builder, const struct layout *model)
{
    struct layout layout = builder->layout;
    for (int place = 0; place < AXES; place++)
        layout.order[place] = model->order[place];
    return layout;
}

/* Plans the work for each group of pieces. Only the last pass of a chain belongs to the exchange.
 */
static wefft_status add_exchange(struct builder *builder, struct scatter *scatter)
{
    const struct site *site = builder->site;
    if (builder->work.axes != 0 && scatter->groups.count > 1) {
        const struct layout here = reordered(builder, scatter->to);
        TRY(settle(builder, &here, FORMAT_COMPLEX));
        TRY(scatter_survey(scatter, &builder->layout));
    }
    builder->work.store_format = scatter->format;
    if (scatter->groups.count == 0) TRY(scatter_open_step(scatter, builder->schedule));
    EACH (const struct group, group, scatter->groups) {
        struct chain chain;
        const struct patch packed = patch_packed(group->source, scatter->to->order);
        TRY(chain_plan(&site->engine, &builder->work, &group->source, &packed, &chain));
        TRY(add_local_steps(builder, chain.draft, chain.count - 1));
        if (group == scatter->groups.at) TRY(scatter_open_step(scatter, builder->schedule));
        TRY(scatter_add_passes(scatter, group, &chain.draft[chain.count - 1],
                               LAST(builder->schedule->steps)));
    }
    return WEFFT_OK;
}

static wefft_status exchange(struct builder *builder, const struct layout *layout)
{
    struct scatter scatter = {.site = builder->site, .to = layout, .format = builder->wire};
    wefft_status status = scatter_survey(&scatter, &builder->layout);
    THEN(status, add_exchange(builder, &scatter));
    scatter_free(&scatter);
    restart(builder, layout, builder->wire);
    return status;
}

void builder_transform(struct builder *builder, axis_set axes)
{
    builder->work.axes |= axes;
}

wefft_status builder_twiddle(struct builder *builder, int64_t order)
{
    if (builder->work.axes != 0) {
        const struct layout here = builder->layout;
        TRY(settle(builder, &here, FORMAT_COMPLEX));
    }
    builder->work.twiddle_order = order;
    builder->work.form[FORM_ROW].weight[0] = 1;
    builder->work.form[FORM_COLUMN].weight[1] = 1;
    return WEFFT_OK;
}

wefft_status builder_move(struct builder *builder, const struct layout *layout)
{
    if (layout_same_shares(&builder->layout, layout, builder->site->ranks)) return WEFFT_OK;
    return exchange(builder, layout);
}

wefft_status builder_finish(struct builder *builder, const struct layout *layout, double scale)
{
    struct layout last = *layout;
    const bool moves = !layout_same_shares(&builder->layout, layout, builder->site->ranks);
    builder->work.scale = scale;
    if (moves) {
        TRY(exchange(builder, layout));
        if (builder->wire == FORMAT_COMPLEX && !builder->detour) return WEFFT_OK;
    } else if (builder->detour) {
        TRY(settle(builder, layout, FORMAT_COMPLEX));
    }
    if (moves || builder->detour) last.fold = builder->layout.fold = 0; /* a copy needs no rows */
    return settle(builder, &last, FORMAT_COMPLEX);
}
