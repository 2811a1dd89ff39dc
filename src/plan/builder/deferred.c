#include "plan/builder/deferred.h"

#include "plan/inplace/work.h"
#include "plan/pass/fuse.h"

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

bool deferred_is_elementwise(const struct builder *builder)
{
    const struct work *work = &builder->work;
    return work->axes == 0 && work->load.ops == 0 && work->store.ops == 0 && !work->pointwise &&
           !builder->held.storage.as_complex;
}

void deferred_start(struct builder *builder, const struct array *start)
{
    builder->held = start->layout;
    builder->layout = layout_packed(start->layout, start->layout.storage.order);
    builder->format = plain_format(start->access.format);
    builder->work = (struct work){
        .sign = WEFFT_FORWARD, .load = start->access, .scale = 1, .mixed = builder->mixed};
}

void deferred_restart(struct builder *builder, const struct layout *layout, enum format format)
{
    deferred_start(builder, &(struct array){*layout, {.format = format}});
    builder->has_moved = true;
}

void deferred_number_loads(struct builder *builder)
{
    if (builder->work.load.callback)
        builder->work.form[FORM_LOAD_NUMBER] = layout_numbering(&builder->held);
}

/* Makes the description do the work of the last step too, if it can. */
static bool takes_over(const struct builder *builder, struct pass_desc *desc)
{
    const struct kernel_config *config = &builder->build.context->config;
    const struct schedule *schedule = builder->build.schedule;
    const struct pass_desc *latest =
        schedule->steps.count > builder->first_step ? LAST(schedule->steps)->desc : NULL;
    return latest && config_fuses(config) &&
           (fuse_filter(latest, desc) || fuse_packed(config, latest, desc));
}

wefft_status deferred_add_steps(struct builder *builder, struct pass_desc *descs, int count)
{
    const struct kernel_config *config = &builder->build.context->config;
    for (struct pass_desc *desc = descs; desc < descs + count; desc++) {
        const enum format format = (enum format)desc->pass.nest.shape.store.format;
        if (takes_over(builder, desc)) schedule_drop_step(builder->build.schedule);
        TRY(schedule_add_step(builder->build.schedule, STEP_LOCAL,
                              desc->elements * format_bytes(format, config->precision)));
        struct step *step = LAST(builder->build.schedule->steps);
        TRY(desc_keep_in(step, desc));
        step->may_overwrite = desc_may_overwrite(desc);
        TRY(desc_fit(desc, config));
        TRY(APPEND(step->local, desc->pass));
    }
    return WEFFT_OK;
}

static wefft_status add_work(struct builder *builder, const struct box *from, const struct box *to)
{
    struct chain chain;
    if (builder->build.intermediates) return WEFFT_OK;
    if (builder->build.in_place)
        return in_place_add_work(builder->build.in_place, builder->work, from, to);
    TRY(chain_plan(&builder->build.context->config, &builder->work, from, to, &chain));
    return deferred_add_steps(builder, chain.desc, chain.count);
}

/* Where the shares are several boxes or have a gap, the work is only a copy, and needs no rows.
 */
wefft_status flush_into(struct builder *builder, struct layout layout, enum format format)
{
    struct box from[MAX_BOXES], to[MAX_BOXES];
    const struct layout flushed = layout;
    if (layout_boxes(&builder->held, builder->build.context->rank, from) > 1 ||
        has_gap(&builder->held)) {
        builder->held = layout_without_view(builder->held, VIEW_FOLDED);
        layout = layout_without_view(layout, VIEW_FOLDED);
    }
    deferred_number_loads(builder);
    builder->work.store.format =
        builder->work.stores_components ? component_format(format) : format;
    if (builder->work.stores_components) layout = layout_by_components(layout, true);
    if (builder->work.store.callback)
        builder->work.form[FORM_STORE_NUMBER] = layout_numbering(&layout);
    if (layout_boxes(&builder->held, builder->build.context->rank, from) > 0) {
        layout_boxes(&layout, builder->build.context->rank, to);
        TRY(add_work(builder, from, to));
    }
    deferred_restart(builder, &flushed, format);
    return WEFFT_OK;
}

/* Pads the rows to whole runs, or to parts of one, if that costs little memory. */
static struct layout align_rows(const struct builder *builder, struct layout layout)
{
    enum { MOST_WASTE = 16 };
    const struct kernel_config *config = &builder->build.context->config;
    const struct box share = layout_box(&layout, builder->build.context->rank);
    if (!builder->build.aligns || config->tuning.vectors || builder->format != FORMAT_COMPLEX ||
        layout.view.kind != VIEW_PLAIN || share.range[TUPLE_AXIS].count > 1)
        return layout;
    int place = AXES - 1;
    while (place > 0 && share.range[layout.storage.order[place]].count == 1)
        place--;
    const int axis = layout.storage.order[place];
    const int64_t count = share.range[axis].count;
    int64_t run =
        floor_pow2(config->tuning.run_bytes / format_bytes(FORMAT_COMPLEX, config->precision));
    while (run > 1 && round_up(count, run) - count > count / MOST_WASTE)
        run /= 2;
    return layout_padded(layout, axis, round_up(count, run));
}

wefft_status flush(struct builder *builder, const int order[AXES])
{
    return flush_into(builder, align_rows(builder, layout_packed(builder->layout, order)),
                      builder->format);
}

wefft_status flush_if(struct builder *builder, bool needed)
{
    return needed ? flush(builder, builder->layout.storage.order) : WEFFT_OK;
}
