#include "plan/builder/redistribute.h"

#include <string.h>

#include "plan/builder/scatter.h"
#include "plan/inplace/exchange.h"

enum format redistribute_format(const struct builder *builder)
{
    if (!builder->single_wire) return builder->format;
    return builder->format == FORMAT_REAL ? FORMAT_NARROW_REAL : FORMAT_NARROW;
}

static bool changes_nothing(const struct builder *builder)
{
    const struct work *work = &builder->work;
    return deferred_is_elementwise(builder) && !work->load.callback && work->twiddle_order == 0 &&
           work->scale == 1 && work->load.format == redistribute_format(builder);
}

/* Plans the work for each pack of pieces. Only the last pass of a chain belongs to the exchange.
 */
static wefft_status add_exchange(struct builder *builder, struct scatter *scatter)
{
    const struct rank_context *context = builder->build.context;
    struct box held[MAX_BOXES], share[MAX_BOXES];
    layout_boxes(&builder->held, context->rank, held);
    layout_boxes(&builder->layout, context->rank, share);
    const bool piecewise = deferred_is_elementwise(builder);
    const int *order = scatter->reshape.to->storage.order;
    if (!piecewise && scatter->packs.count > 0 &&
        (scatter->packs.count > 1 || !box_same_ranges(&scatter->packs.at->source, share))) {
        TRY(flush(builder, order));
        TRY(scatter_find_pieces(scatter, &builder->held, changes_nothing(builder)));
        return add_exchange(builder, scatter);
    }
    deferred_number_loads(builder);
    builder->work.store.format = scatter->reshape.format;
    if (scatter->packs.count == 0) TRY(scatter_open_step(scatter, builder->build.schedule));
    EACH (const struct pack, pack, scatter->packs) {
        struct chain chain;
        const struct box packed = box_packed(pack->source, order);
        TRY(chain_plan(&context->config, &builder->work, piecewise ? &pack->source : held, &packed,
                       &chain));
        TRY(deferred_add_steps(builder, chain.desc, chain.count - 1));
        if (pack == scatter->packs.at) TRY(scatter_open_step(scatter, builder->build.schedule));
        TRY(scatter_add_passes(scatter, pack, &chain.desc[chain.count - 1],
                               &LAST(builder->build.schedule->steps)->exchange));
    }
    return arrival_unpack(&scatter->reshape, builder->build.schedule);
}

static int fastest_axis(const struct layout *layout)
{
    int place = AXES - 1;
    while (place > 0 && layout->n[layout->storage.order[place]] == 1)
        place--;
    return layout->storage.order[place];
}

static wefft_status exchange_by_scatter(struct builder *builder, struct layout layout,
                                        bool into_result)
{
    const struct rank_context *context = builder->build.context;
    const struct layout asked = layout;
    const bool keeps_neighbours =
        layout_is_folded(&builder->layout) && builder->format == FORMAT_REAL;
    if (context->messages && !into_result)
        layout = arrival_reorder(&builder->layout, &layout, builder->format);

    /* A callback must load each element once, even one that goes to two places; and no affine form
     * numbers the elements on both sides of a gap. */
    const bool twice = layout.view.kind == VIEW_HERMITIAN && layout.view.hermitian.twice;
    TRY(flush_if(builder, (twice || has_gap(&builder->held)) && builder->work.load.callback));
    const struct layout landed = layout;
    const enum format format = redistribute_format(builder);
    if (builder->work.stores_components) {
        builder->work.stores_components = false;
        builder->format = FORMAT_REAL;
        builder->layout = layout_by_components(builder->layout, true);
        layout = layout_by_components(layout, true);
    }
    struct scatter scatter = {.reshape = {context, .to = &layout,
                                          .format = redistribute_format(builder),
                                          .into_result = into_result}};
    wefft_status status = scatter_find_pieces(
        &scatter, deferred_is_elementwise(builder) ? &builder->held : &builder->layout,
        changes_nothing(builder));
    THEN(status, add_exchange(builder, &scatter));
    scatter_free(&scatter);
    deferred_restart(builder, &landed, format);
    if (keeps_neighbours && fastest_axis(&landed) != fastest_axis(&asked))
        THEN(status, flush(builder, asked.storage.order));
    return status;
}

static wefft_status exchange_in_place(struct builder *builder, const struct layout *layout)
{
    struct layout to = *layout;
    if (in_place_needs_digit_axis(&to)) {
        const int digit = to.distribution.cut[0].ranks;
        TRY(flush(builder, builder->layout.storage.order));
        const struct layout here = in_place_with_digit_axis(builder->layout, digit);
        deferred_restart(builder, &here, builder->format);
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
    deferred_restart(builder, &to, builder->format);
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
    deferred_restart(builder, layout, builder->format);
    return WEFFT_OK;
}

wefft_status redistribute(struct builder *builder, const struct layout *layout, bool into_result)
{
    const struct layout packed = layout_packed(*layout, layout->storage.order);
    if (builder->build.intermediates) return note_exchange(builder, &packed);
    if (builder->build.in_place) return exchange_in_place(builder, &packed);
    return exchange_by_scatter(builder, packed, into_result);
}
