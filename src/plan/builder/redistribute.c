#include "plan/builder/redistribute.h"

#include <string.h>

#include "plan/builder/scatter.h"
#include "plan/inplace/exchange.h"

enum format redistribute_format(const struct builder *builder)
{
    if (!builder->build.spec->problem.single_wire) return builder->format;
    return builder->format == FORMAT_REAL ? FORMAT_NARROW_REAL : FORMAT_NARROW;
}

/* Whether pieces could leave from where they lie. Those of a split part may not, as it writes its
 * result before all have left. Nor can a peer's copy engine reach the caller's array. */
static bool changes_nothing(const struct builder *builder)
{
    const struct work *work = &builder->work;
    return layout_split_count(&builder->layout) == 1 && !builder->build.context->overlaps &&
           deferred_is_elementwise(builder) && !work->load.callback && work->twiddle_order == 0 &&
           work->scale == 1 && work->load.format == redistribute_format(builder);
}

/* Plans the deferred work for each pack. Its last pass belongs to the exchange, and does the
 * packing. A transform cannot be cut into packs, so with several it is flushed first. */
static wefft_status add_exchange(struct builder *builder, struct scatter *scatter)
{
    const struct rank_context *context = builder->build.context;
    struct schedule *schedule = builder->build.schedule;
    struct box held[MAX_BOXES], whole[MAX_BOXES];
    layout_boxes(&builder->held, context->rank, held);
    layout_boxes(&builder->layout, context->rank, whole);
    const bool piecewise = deferred_is_elementwise(builder);
    const int *order = scatter->reshape.to->storage.order;
    TRY(scatter_find_pieces(scatter, piecewise ? &builder->held : &builder->layout,
                            changes_nothing(builder)));
    if (!piecewise && scatter->packs.count > 0 &&
        (scatter->packs.count > 1 || !box_same_ranges(&scatter->packs.at->source, whole))) {
        TRY(flush(builder, order));
        return add_exchange(builder, scatter);
    }
    struct work *work = &builder->work;
    if (work->load.callback) work->form[FORM_LOAD_NUMBER] = layout_numbering(&builder->held);
    work->store.format = scatter->reshape.format;
    if (scatter->packs.count == 0) TRY(scatter_open_step(scatter, schedule, builder->buffer));
    EACH (const struct pack, pack, scatter->packs) {
        struct chain chain;
        const struct box packed = box_packed(pack->source, order);
        TRY(chain_plan(&context->config, work, piecewise ? &pack->source : held, &packed, &chain));
        struct pass_desc *last = &chain.desc[--chain.count];
        TRY(deferred_add_chain(builder, &chain));
        if (pack == scatter->packs.at) TRY(scatter_open_step(scatter, schedule, builder->buffer));
        TRY(scatter_add_passes(scatter, pack, last, schedule));
    }
    TRY(schedule_add_wait(schedule));
    TRY(arrival_unpack(&scatter->reshape, schedule));
    builder->buffer = LAST(schedule->steps)->buffer[OPERAND_TO];
    return WEFFT_OK;
}

static wefft_status exchange_by_scatter(struct builder *builder, struct layout layout,
                                        size_t result)
{
    const struct rank_context *context = builder->build.context;
    const struct layout asked = layout;
    const bool keeps_neighbours =
        layout_is_folded(&builder->layout) && builder->format == FORMAT_REAL;
    if (context->messages && result == BUFFER_NONE)
        layout = arrival_reorder(&builder->layout, &layout, builder->format);

    /* A callback must load each element once, even one that goes to two places; and no affine form
     * numbers the elements on both sides of a gap. */
    const bool twice = layout.view.kind == VIEW_HERMITIAN && layout.view.hermitian.twice;
    TRY(flush_if(builder, (twice || has_gap(&builder->held)) && builder->work.load.callback));
    const struct layout received = layout;
    const struct access access = {.format = redistribute_format(builder)};
    if (builder->work.stores_components) {
        builder->work.stores_components = false;
        builder->format = FORMAT_REAL;
        builder->layout = layout_by_components(builder->layout, true);
        layout = layout_by_components(layout, true);
    }
    if (builder->build.schedule) {
        struct scatter scatter = {
            .reshape = {context, .to = &layout, redistribute_format(builder), result}};
        scatter.reshape.into_caller = builder->build.schedule->buffers.at[result].allocation;
        const wefft_status status = add_exchange(builder, &scatter);
        scatter_free(&scatter);
        TRY(status);
    } else {
        builder->buffer = BUFFER_NONE;
    }
    deferred_start(builder, &received, access);
    if (!keeps_neighbours || layout_fastest_axis(&received) == layout_fastest_axis(&asked))
        return WEFFT_OK;
    return flush(builder, asked.storage.order);
}

static wefft_status exchange_in_place(struct builder *builder, const struct layout *layout)
{
    struct layout to = *layout;
    if (in_place_needs_digit_axis(&to)) {
        const int digit = to.distribution.cut[0].ranks;
        TRY(flush(builder, builder->layout.storage.order));
        const struct layout here = in_place_with_digit_axis(builder->layout, digit);
        deferred_start(builder, &here, (struct access){.format = builder->format});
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
    TRY(flush(builder, order));
    TRY(in_place_add_exchange(builder->build.in_place, &builder->held, &to));

    to = layout_packed(*layout, order);
    deferred_start(builder, &to, (struct access){.format = builder->format});
    if (waits) builder->work = work;
    return WEFFT_OK;
}

/* Whether block i of every rank has the same indices along the same axis, before and after. */
static bool is_diagonal(const struct layout *from, const struct layout *to)
{
    const struct distribution *a = &from->distribution, *b = &to->distribution;
    const int axis = a->split.axis;
    if (axis != b->split.axis || a->split.block != b->split.block) return false;
    if (axis < BATCH_AXIS && (from->view.kind != VIEW_PLAIN || to->view.kind != VIEW_PLAIN))
        return false;
    if (memcmp(&a->dealt, &b->dealt, sizeof a->dealt) != 0) return false;
    if (layout_whole_axes(from) & layout_whole_axes(to) & AXIS(axis)) return true;
    return !a->given && !b->given && a->cut[axis].ranks == b->cut[axis].ranks &&
           a->cut[axis].every == b->cut[axis].every && a->cut[axis].cyclic == b->cut[axis].cyclic;
}

/* Fails if the exchange is only needed because two views split the same boxes differently. */
static wefft_status end_phase(const struct builder *builder, const struct layout *to)
{
    phase_list *phases = builder->build.phases;
    const struct layout before = layout_without_split(builder->layout),
                        after = layout_without_split(*to);
    const struct phase next = {.work = 0};
    if (layout_same_boxes(&before, &after, builder->build.context->ranks / layout_split_count(to)))
        return FAIL(WEFFT_UNSUPPORTED, "splitting the boxes would add an exchange");
    LAST(*phases)->sent = deferred_total_bytes(builder);
    LAST(*phases)->diagonal = is_diagonal(&builder->layout, to);
    return APPEND(*phases, next);
}

wefft_status redistribute(struct builder *builder, const struct layout *layout, size_t result)
{
    struct layout packed = layout_packed(*layout, layout->storage.order);
    packed.storage.sparse_split = result != BUFFER_NONE && layout->storage.sparse_split;
    if (builder->build.phases) TRY(end_phase(builder, layout));
    return builder->build.in_place ? exchange_in_place(builder, &packed)
                                   : exchange_by_scatter(builder, packed, result);
}
