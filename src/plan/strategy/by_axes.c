/* Several axes, or one on a single rank: transform the axes that are whole, and move on to pencils
 * or slabs in which others are. */
#include "base/integer.h"
#include "plan/strategy/axes.h"
#include "plan/strategy/strategy.h"
#include "problem/decomposition.h"

static bool applies(const struct spec *spec)
{
    (void)spec;
    return true;
}

/* The axes that wait for the result's shares: those that would make exchanges carry zeros. Else an
 * exchange into the result would have to unpack its messages; so if two axes are ready at the
 * start, one of them waits. */
static axis_set axes_that_wait(const struct spec *spec, const struct task *task,
                               const struct builder *builder, axis_set axes)
{
    const axis_set at_start = axes & axes_whole(spec, *builder_layout(builder));
    const axis_set at_end = axes & axes_whole(spec, *builder_result(builder));
    const axis_set real = axes_with(spec, TRANSFORM_REAL), both = at_start & at_end;
    const bool backward = task->direction == WEFFT_BACKWARD;
    axis_set growing = 0;
    for (int k = 0; k < spec->problem.ndim; k++)
        if (at_end & ~real & AXIS(k) && axes_growth(spec, task, k) > 1) growing |= AXIS(k);
    if (real & ~at_end && backward) return 0;
    if (real && backward && builder_is_in_place(builder)) return real; /* for its padded rows */
    if (growing) return backward ? growing | real : growing;
    if (!builder_context(builder)->messages || real || both == 0 || (at_start | at_end) == axes)
        return 0;
    const int fastest = bit_length(both) - 1;
    return at_start == AXIS(fastest) || axes_growth(spec, task, fastest) < 1 ? 0 : AXIS(fastest);
}

static wefft_status moves(const struct spec *spec, const struct task *task, struct builder *builder)
{
    const axis_set waiting = axes_that_wait(spec, task, builder, axes_with_work(spec));
    axis_set left = axes_with_work(spec) & ~waiting;

    /* Before any pencils, use the shares at hand; and go to the last shares if they will do. */
    for (int step = -1; step < ORIENTATIONS && left; step++) {
        struct layout next = step < 0 ? *builder_layout(builder) : *builder_result(builder);
        if (step >= 0 && axes_ready(spec, task, left, &next) != left)
            next = axes_pencils(spec, task, step);
        next = axes_as_present(builder, next);
        const axis_set ready = axes_ready(spec, task, left, &next);
        if (ready == 0) continue;
        left &= ~ready;
        TRY(builder_move(builder, &next));
        TRY(axes_transform(spec, task, builder, ready, !left && !waiting));
    }
    if (!waiting) return WEFFT_OK;
    const struct layout last = axes_as_present(builder, *builder_result(builder));
    TRY(builder_move(builder, &last));
    return axes_transform(spec, task, builder, waiting, true);
}

const struct strategy strategy_by_axes = {applies, moves};
