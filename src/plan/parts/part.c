#include "plan/parts/part.h"

#include <string.h>

#include "plan/builder/split.h"
#include "plan/strategy/axes.h"
#include "plan/strategy/axis.h"

struct moves {
    const struct planning *planning;
    struct part part; /* whose arrays have the subset */
    const struct subtransform *next;
    struct array *preview; /* or NULL */
};

static wefft_status move(const struct moves *moves, struct builder *builder,
                         const struct subtransform *sub)
{
    if (sub->factor.by_components && !builder_layout(builder)->storage.by_components)
        TRY(builder_split_components(builder));
    const struct layout *present = builder_layout(builder);
    struct layout layout = layout_subset(sub->layout, &moves->part.from.layout.subset);
    if (!sub->is_factor) memcpy(layout.n, present->n, sizeof layout.n);
    if (sub->keeps_order) layout = layout_packed(layout, present->storage.order);
    return builder_move(builder, &layout);
}

static wefft_status transform_factor(struct builder *builder, const struct subtransform *sub)
{
    const struct factor *factor = &sub->factor;
    const struct formula *formula = &factor->formula;
    const int64_t n = formula->length;
    const int axis = axis_of(sub->axes);
    const struct axis real = {TRANSFORM_REAL, .n = n, .modes = n, .length = {n, n / 2 + 1}};
    if (factor->real) return axis_transform(builder, axis, &real, sub->task, false);
    if (formula->in.ops || builder_format(builder) != FORMAT_COMPLEX)
        TRY(builder_add_load_op(builder, &formula->in));
    if (factor->chirp.padded) TRY(builder_use_table(builder, factor->chirp));
    TRY(axis_apply(builder, axis, formula_complex(n, formula->sign), n));
    if (formula->out.ops || formula->result != FORMAT_COMPLEX)
        TRY(builder_add_store_op(builder, &formula->out, formula->result));
    if (factor->kept) builder_resize(builder, axis, factor->kept);
    if (!factor->seen_as.n[0]) return WEFFT_OK;
    const struct layout seen = layout_by_components(factor->seen_as, factor->by_components);
    return builder_reinterpret(builder, NULL, &seen, FORMAT_COMPLEX);
}

static wefft_status transform(const struct planning *planning, struct builder *builder,
                              const struct subtransform *sub, bool last)
{
    const struct spec *spec = planning->build.spec;
    if (sub->pointwise && planning->in_place)
        return planning->in_place(builder, sub, NO_AXIS, last);
    if (sub->pointwise) {
        /* A real transform must load its reals from memory, so the function stores them first. */
        TRY(builder_pointwise(builder, sub->pointwise));
        return !last && sub->pointwise->axis == NO_AXIS ? builder_flush(builder) : WEFFT_OK;
    }
    if (sub->twiddle_order)
        TRY(builder_twiddle(builder, sub->twiddle_axes[0], sub->twiddle_axes[1], sub->twiddle_order,
                            sub->is_factor ? sub->factor.formula.sign : sub->task->sign));
    if (sub->is_factor) return transform_factor(builder, sub);
    for (axis_set axes = sub->axes; axes;) {
        const int axis = axes_next(spec, sub->task, axes, builder_layout(builder));
        axes &= ~AXIS(axis);
        TRY(planning->in_place && !axes_is_plain(spec, sub->task, axis)
                ? planning->in_place(builder, sub, axis, last && !axes)
                : axis_transform(builder, axis, &spec->axis[axis], sub->task, last && !axes));
    }
    return WEFFT_OK;
}

static wefft_status make_moves(struct builder *builder, void *state)
{
    const struct moves *moves = state;
    const struct part *part = &moves->part;
    for (int i = 0; i < part->count; i++) {
        TRY(move(moves, builder, &part->subs[i]));
        TRY(transform(moves->planning, builder, &part->subs[i],
                      i == part->count - 1 && !moves->preview));
    }
    if (moves->preview) {
        if (moves->next) TRY(move(moves, builder, moves->next));
        TRY(builder_flush(builder));
        *moves->preview = builder_array(builder);
    } else if (builder_layout(builder)->storage.by_components &&
               !part->to.layout.storage.by_components) {
        builder_join_components(builder);
    }
    return WEFFT_OK;
}

struct array part_viewed(struct array array, struct view view)
{
    array.layout = layout_folded(array.layout, view);
    array.access.folded |= view.kind == VIEW_FOLDED;
    return array;
}

struct part part_narrowed(struct part part)
{
    part.from.layout = layout_subset(part.from.layout, &part.subset);
    part.to.layout = layout_subset(part.to.layout, &part.subset);
    return part;
}

static wefft_status run(struct moves moves)
{
    struct part *part = &moves.part;
    if (part->count > 0) {
        part->from = part_viewed(part->from, part->subs[0].factor.source_view);
        part->to = part_viewed(part->to, part->subs[part->count - 1].factor.result_view);
    }
    return split_run(&moves.planning->build, moves.planning->attempt.split, &part->from, &part->to,
                     part->scale, make_moves, &moves);
}

wefft_status part_add(const struct planning *planning, const struct part *part)
{
    struct schedule *schedule = planning->build.schedule;
    bool whole = !part->from.layout.storage.sparse && !part->to.layout.storage.sparse;
    for (int axis = 0; axis < AXES; axis++)
        whole = whole && part->subset.count[axis] <= 1;
    schedule->part = whole ? 0 : ++schedule->parts;
    return run((struct moves){planning, part_narrowed(*part), NULL, NULL});
}

wefft_status part_preview(const struct planning *planning, const struct part *part,
                          const struct subtransform *next, struct array *array)
{
    const struct planning dry = {
        .build = {planning->build.spec, .context = planning->build.context}};
    return run((struct moves){&dry, part_narrowed(*part), next, array});
}
