#include "plan/parts/sweeps.h"

#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "plan/parts/rounds.h"
#include "plan/strategy/axes.h"
#include "plan/strategy/balance.h"

static double largest_share(const struct staging *staging, const struct layout *layout)
{
    return balance_largest_volume(layout, staging->context->ranks);
}

static int last_of(axis_set axes)
{
    return bit_length(axes >> 1);
}

/* The axes of `left` that may come next in this layout, or wherever they are whole if it is NULL.
 */
static axis_set ready_in(const struct staging *staging, axis_set left, const struct layout *layout)
{
    const struct spec *spec = staging->spec;
    const axis_set real = left & axes_with(spec, TRANSFORM_REAL);
    const axis_set whole = layout ? left & axes_whole(spec, *layout) : left;
    if (staging->task->direction == WEFFT_FORWARD) return real ? real & whole : whole;
    return left == real ? whole : whole & ~real;
}

/* ---- Within a stage ---- */

/* Shares with as many of the axes whole as can be without idling ranks. */
static struct layout next_shares(const struct staging *staging, const struct stage *stage,
                                 const struct builder *builder, axis_set left)
{
    static const double tolerance = 1.1;
    const struct layout *present = builder_layout(builder);
    const axis_set free = stage_free_axes(staging, 0), ready = ready_in(staging, left, NULL);
    const int ranks = staging->context->ranks;
    axis_set whole = AXIS(last_of(ready));
    struct layout best = balance_shares(present, &stage->subsets, free & ~whole, ranks);
    const double enough = tolerance * largest_share(staging, &best);
    for (int axis = AXES - 1; axis >= 0; axis--) {
        if (!(left & ~whole & AXIS(axis))) continue;
        const struct layout more =
            balance_shares(present, &stage->subsets, free & ~whole & ~AXIS(axis), ranks);
        if (largest_share(staging, &more) > enough) continue;
        best = more;
        whole |= AXIS(axis);
    }
    const struct layout last = axes_as_present(builder, *builder_result(builder));
    return !(left & ~axes_whole(staging->spec, last)) && largest_share(staging, &last) <= enough
               ? last
               : best;
}

static wefft_status by_axes(const struct staging *staging, const void *state,
                            struct builder *builder)
{
    const struct stage *stage = state;
    const struct spec *spec = staging->spec;
    if (spec->problem.twiddle && stage->from.buffer < BUFFER_WORK)
        TRY(builder_twiddle(builder, spec->axis[0].n * spec->axis[1].n, staging->task->sign));
    for (axis_set left = stage->axes; left;) {
        if (!ready_in(staging, left, builder_layout(builder))) {
            const struct layout next = next_shares(staging, stage, builder, left);
            TRY(builder_move(builder, &next));
        }
        const axis_set ready = ready_in(staging, left, builder_layout(builder));
        left &= ~ready;
        TRY(axes_transform(spec, staging->task, builder, ready, !left));
    }
    return WEFFT_OK;
}

/* ---- Where the array rests ---- */

static bool has_a_matrix(const struct spec *spec)
{
    return spec->side[WEFFT_OUTPUT].view.kind == VIEW_DIGITS;
}

static bool is_pruned(const struct spec *spec)
{
    for (int axis = 0; axis < spec->problem.ndim; axis++)
        if (axis_is_pruned(&spec->axis[axis])) return true;
    return false;
}

/* Whether a stage may read each subset of `src` and then overwrite it in `dst`. A callback may
 * reach beyond its own element. */
static bool may_share(const struct staging *staging, const struct rest *from, const struct rest *to)
{
    const struct array *a = &from->array, *b = &to->array;
    if (a->access.callback || b->access.callback || a->access.format != b->access.format ||
        a->layout.view.kind != b->layout.view.kind)
        return false;
    for (int rank = 0; rank < staging->context->ranks; rank++) {
        const struct box x = layout_box(&a->layout, rank), y = layout_box(&b->layout, rank);
        if (!box_same_ranges(&x, &y) || memcmp(x.stride, y.stride, sizeof x.stride) != 0)
            return false;
    }
    return true;
}

/* The shares of a side are best, since the array comes from there or must go there. */
static struct layout home_layout(const struct staging *staging, const int64_t n[AXES])
{
    static const double tolerance = 1.2;
    const struct spec *spec = staging->spec;
    struct layout even = layout_whole(&spec->problem, spec->problem.ndim, n);
    even = balance_shares(&even, &(struct subset){0}, stage_free_axes(staging, 0), spec->ranks);
    const wefft_side sides[] = {staging->task->result, staging->task->source};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        struct layout side = spec->side[sides[i]];
        const double own = largest_share(staging, &side);
        axis_set changed = 0;
        for (int axis = 0; axis < spec->problem.ndim; axis++)
            changed |= side.n[axis] != n[axis] ? AXIS(axis) : 0;
        if (!changed) return side;
        if (side.distribution.given && changed & ~side.distribution.given_whole) continue;
        memcpy(side.n, n, (size_t)spec->problem.ndim * sizeof *n);
        if (largest_share(staging, &side) <= tolerance * fmin(own, largest_share(staging, &even)))
            return side;
    }
    return even;
}

/* Where a stage that leaves the axes `left` ends, without taking any memory yet: in `dst` if that
 * has the right shape, and may be written by then. */
static struct rest rest_after(const struct staging *staging, const struct rest *from, axis_set left,
                              bool one_subset)
{
    const struct spec *spec = staging->spec;
    const struct task *task = staging->task;
    const struct rest dst = {endpoint_result(spec, task), BUFFER_DST};
    int64_t n[AXES] = {0};
    bool fits = !(left & axes_with(spec, TRANSFORM_REAL)) && !(left && dst.array.access.callback);
    for (int axis = 0; axis < spec->problem.ndim; axis++) {
        n[axis] = spec->axis[axis].length[left & AXIS(axis) ? task->source : task->result];
        fits = fits && n[axis] == spec->axis[axis].length[task->result];
    }
    if (fits && (from->buffer != BUFFER_DST || one_subset || may_share(staging, from, &dst)))
        return dst;

    const enum format last = dst.array.access.format;
    const bool real = spec->problem.kind == WEFFT_R2R || (!left && last == FORMAT_REAL);
    const struct layout layout = left ? home_layout(staging, n) : dst.array.layout;
    const struct rest home = {{layout_packed(layout, layout.storage.order),
                               {.format = last == FORMAT_BYTE ? last
                                          : real              ? FORMAT_REAL
                                                              : FORMAT_COMPLEX}},
                              BUFFER_FIELDS};
    return from->buffer != BUFFER_FIELDS || may_share(staging, from, &home)
               ? home
               : (struct rest){home.array, BUFFER_HOME};
}

/* ---- Stages ---- */

/* Returns the bytes that a rank takes for one of its subsets. */
static double outline(const struct staging *staging, axis_set left, axis_set axes, bool whole,
                      struct stage *stage)
{
    double bytes = 0;
    stage->axes = axes;
    for (int one_subset = 1; one_subset >= 0; one_subset--) {
        stage->to = rest_after(staging, &stage->from, left & ~axes, one_subset);
        bytes = stage_choose_subsets(staging, whole ? axes : 0, stage);
        struct subset second = stage->subsets;
        if (!stage_next_subset(&second)) break;
    }
    stage->scale = axes == left && stage->to.buffer == BUFFER_DST ? staging->task->scale : 1;
    return bytes;
}

/* One of the axes that may follow, and if it can be, one that is whole in the source. */
static int next_axis(const struct staging *staging, const struct rest *from, axis_set left)
{
    const axis_set at_hand = ready_in(staging, left, &from->array.layout);
    const axis_set ready = at_hand ? at_hand : ready_in(staging, left, NULL);
    const axis_set at_end = axes_whole(staging->spec, staging->spec->side[staging->task->result]);
    return last_of(!at_hand && ready & ~at_end ? ready & ~at_end : ready);
}

/* Takes as many of the axes as the room allows, but at least one. With none left, it only moves. */
static wefft_status add_stage(const struct staging *staging, axis_set left, struct stage *stage)
{
    const struct spec *spec = staging->spec;
    const int first = left ? next_axis(staging, &stage->from, left) : NO_AXIS;
    double bytes = outline(staging, left, left ? AXIS(first) : 0, true, stage);
    bool is_long = false;

    /* Pruned axes may need BUFFER_HOME for the array itself. */
    if (left && (has_a_matrix(spec) || bytes > staging->room) &&
        long_axis_is_possible(staging, first) && (spec->problem.ndim == 1 || !is_pruned(spec))) {
        struct stage shared = *stage;
        const double less = outline(staging, left, AXIS(first), false, &shared);
        is_long = has_a_matrix(spec) || stage_line_bytes(staging, stage) > staging->room;
        if (is_long) *stage = shared;
        if (is_long) bytes = less;
    }
    while (!is_long && stage->axes != left) {
        struct stage longer = *stage;
        const axis_set axes =
            stage->axes | AXIS(next_axis(staging, &stage->from, left & ~stage->axes));
        const double more = outline(staging, left, axes, true, &longer);
        if (more > staging->room && more > bytes) break;
        *stage = longer;
    }
    if (stage->to.buffer >= BUFFER_WORK)
        stage_rest_in(staging, stage->to.buffer, &stage->to.array.layout,
                      stage->to.array.access.format);
    do {
        const struct rest from = stage_windowed(stage->from, &stage->subsets),
                          to = stage_windowed(stage->to, &stage->subsets);
        TRY(is_long ? long_axis_add(staging, stage, first, bytes)
                    : stage_add_subset(staging, &from, &to, stage->scale, by_axes, stage));
    } while (stage_next_subset(&stage->subsets));
    return WEFFT_OK;
}

wefft_status stages_schedule(const struct staging *staging)
{
    const struct spec *spec = staging->spec;
    struct stage stage = {.to = {endpoint_source(spec, staging->task),
                                 spec->problem.in_place ? BUFFER_DST : BUFFER_SRC}};
    axis_set left = axes_with_work(spec);
    do {
        stage.from = stage.to;
        TRY(add_stage(staging, left, &stage));
        left &= ~stage.axes;
    } while (left || stage.to.buffer != BUFFER_DST);
    return WEFFT_OK;
}
