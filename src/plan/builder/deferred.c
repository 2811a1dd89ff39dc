#include "plan/builder/deferred.h"

#include "plan/inplace/work.h"
#include "plan/pass/fuse.h"

/* The format in which wefft itself would keep such elements. */
static enum format plain_format(enum format format)
{
    if (format_is_real(format)) return FORMAT_REAL;
    return format == FORMAT_BYTE ? FORMAT_BYTE : FORMAT_COMPLEX;
}

bool deferred_is_elementwise(const struct builder *builder)
{
    const struct work *work = &builder->work;
    return work->axes == 0 && work->load.ops == 0 && work->store.ops == 0 && !work->pointwise &&
           !builder->held.storage.as_complex;
}

double deferred_total_bytes(const struct builder *builder)
{
    double bytes = (double)format_bytes(builder->format, builder->build.context->config.precision);
    for (int axis = 0; axis < AXES; axis++)
        bytes *= (double)builder->layout.n[axis];
    return bytes;
}

/* A 1D array may be seen as a matrix. A tuple of 1 only ever counts a value's two components. */
static axis_set mixed_axes(const struct spec *spec)
{
    axis_set axes = spec->problem.tuple == 1 ? AXIS(TUPLE_AXIS) : 0;
    for (int k = 0; k < spec->problem.ndim; k++)
        if (spec->axis[k].transform != TRANSFORM_NONE)
            axes |= spec->problem.ndim == 1 ? AXIS(0) | AXIS(1) : AXIS(k);
    return axes;
}

void deferred_start(struct builder *builder, const struct layout *layout, struct access access)
{
    builder->held = *layout;
    builder->layout = layout_packed(builder->held, builder->held.storage.order);
    builder->format = plain_format(access.format);
    builder->work = (struct work){.sign = WEFFT_FORWARD, .load = access, .scale = 1};
    builder->work.mixed = mixed_axes(builder->build.spec);
}

/* ---- From a chain of passes to steps ---- */

static bool fuse(const struct kernel_config *config, const struct pass_desc *first,
                 struct pass_desc *second)
{
    return first && config_fuses(config) &&
           (fuse_filter(first, second) || fuse_packed(config, first, second));
}

/* Returns the schedule's last step if the chain's first pass now does its work too; else NULL. */
static struct step *fuse_chain(const struct builder *builder, struct chain *chain)
{
    const struct kernel_config *config = &builder->build.context->config;
    const struct schedule *schedule = builder->build.schedule;
    struct step *last = schedule->steps.count > builder->first_step ? LAST(schedule->steps) : NULL;
    if (last && !fuse(config, last->desc, chain->desc)) last = NULL;
    int kept = 1;
    for (int i = 1; i < chain->count; i++) {
        kept += !fuse(config, &chain->desc[kept - 1], &chain->desc[i]);
        chain->desc[kept - 1] = chain->desc[i];
    }
    chain->count = kept;
    return last;
}

static wefft_status add_steps(struct builder *builder, const struct chain *chain,
                              struct step *absorbed, size_t result)
{
    const struct kernel_config *config = &builder->build.context->config;
    struct schedule *schedule = builder->build.schedule;
    if (absorbed) {
        builder->buffer = absorbed->buffer[OPERAND_FROM];
        step_free(absorbed);
        schedule->steps.count--;
    }
    for (int i = 0; i < chain->count; i++) {
        const struct pass_desc *desc = &chain->desc[i];
        const enum format format = (enum format)desc->pass.nest.shape.store.format;
        const int64_t bytes = desc->elements * format_bytes(format, config->precision);
        size_t to = i == chain->count - 1 ? result : BUFFER_NONE;
        if (to == BUFFER_NONE) TRY(schedule_add_buffer(schedule, BUFFER_TEMPORARY, bytes, &to));
        TRY(desc_add_step(schedule, config, *desc, builder->buffer, to, true));
        builder->buffer = to;
    }
    return WEFFT_OK;
}

wefft_status deferred_add_chain(struct builder *builder, struct chain *chain)
{
    return chain->count > 0 ? add_steps(builder, chain, fuse_chain(builder, chain), BUFFER_NONE)
                            : WEFFT_OK;
}

/* Whether a single pass would work within one buffer, and overwrite what it has yet to load. */
static bool destroys_input(const struct build *build, const struct chain *chain, size_t from,
                           size_t to)
{
    return chain->count == 1 && schedule_aliases(build->schedule, from, to) &&
           (build->shifts || !(desc_may_overwrite(chain->desc) ||
                               desc_stays_in_lines(chain->desc, build->context->config.precision)));
}

/* ---- Flushing ---- */

/* Gives the deferred work its last store, and finds this rank's box before and after; false if that
 * is empty. A fold of several boxes, or with a gap, is only ever copied, so it is unfolded. */
static bool complete_work(const struct builder *builder, const struct array *to, struct work *work,
                          struct box *before, struct box *after)
{
    const int rank = builder->build.context->rank;
    struct layout held = builder->held, layout = to->layout;
    if (layout_boxes(&held, rank, before) > 1 || has_gap(&held)) {
        held = layout_without_view(held, VIEW_FOLDED);
        layout = layout_without_view(layout, VIEW_FOLDED);
    }
    if (work->stores_components) layout = layout_by_components(layout, true);
    work->store.format =
        work->stores_components ? component_format(to->access.format) : to->access.format;
    work->store.callback = to->access.callback;
    work->store.numbering = to->access.numbering;
    work->store.folded = to->access.folded;
    if (work->load.callback) work->form[FORM_LOAD_NUMBER] = layout_numbering(&held);
    if (work->store.callback) work->form[FORM_STORE_NUMBER] = layout_numbering(&layout);
    return layout_boxes(&held, rank, before) > 0 && layout_boxes(&layout, rank, after) > 0;
}

wefft_status flush_into(struct builder *builder, const struct array *to, double scale)
{
    const struct build *build = &builder->build;
    struct box before[MAX_BOXES], after[MAX_BOXES];
    struct work work = builder->work;
    struct chain chain;
    work.scale *= scale;
    if (!build->schedule || !complete_work(builder, to, &work, before, after)) {
        builder->buffer = to->buffer;
    } else if (build->in_place) {
        TRY(in_place_add_work(build->in_place, work, before, after));
    } else {
        TRY(chain_plan(&build->context->config, &work, before, after, &chain));
        struct step *absorbed = fuse_chain(builder, &chain);
        const size_t from = absorbed ? absorbed->buffer[OPERAND_FROM] : builder->buffer;
        if (destroys_input(build, &chain, from, to->buffer)) {
            TRY(flush(builder, to->layout.storage.order));
            return flush_into(builder, to, scale); /* which is now a copy */
        }
        TRY(add_steps(builder, &chain, absorbed, to->buffer));
    }
    deferred_start(builder, &to->layout, (struct access){.format = to->access.format});
    return WEFFT_OK;
}

/* An operator's strided passes are faster if rows are padded to whole runs. Where that would waste
 * much memory, they are padded to a fraction of a run. */
static struct layout align_rows(const struct builder *builder, struct layout layout)
{
    enum { MOST_WASTE = 16 };
    const struct kernel_config *config = &builder->build.context->config;
    const struct box box = layout_box(&layout, builder->build.context->rank);
    if (!spec_is_operator(builder->build.spec) || builder->build.in_place ||
        config->tuning.vectors || builder->format != FORMAT_COMPLEX ||
        layout.view.kind != VIEW_PLAIN || box.range[TUPLE_AXIS].count > 1)
        return layout;
    int place = AXES - 1;
    while (place > 0 && box.range[layout.storage.order[place]].count == 1)
        place--;
    const int axis = layout.storage.order[place];
    const int64_t count = box.range[axis].count;
    int64_t run = floor_pow2(config_run_length(config));
    while (run > 1 && round_up(count, run) - count > count / MOST_WASTE)
        run /= 2;
    return layout_padded(layout, axis, round_up(count, run));
}

wefft_status flush(struct builder *builder, const int order[AXES])
{
    const struct layout layout = align_rows(builder, layout_packed(builder->layout, order));
    return flush_into(builder, &(struct array){layout, .access.format = builder->format}, 1);
}

wefft_status flush_if(struct builder *builder, bool needed)
{
    return needed ? flush(builder, builder->layout.storage.order) : WEFFT_OK;
}
