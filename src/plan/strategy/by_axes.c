/* Several axes, or one on a single rank: transform the axes that are whole, and move on to shares
 * in which others are. On a grid of P0 x P1 ranks the stations are
 *     n0/P0 x n1/P1 x n2,   n0/P0 x n1 x n2/P1,   n0 x n1/P0 x n2/P1,
 * and slabs, where P1 is 1, need only the first and the last. */
#include <string.h>

#include "base/integer.h"
#include "plan/axis.h"
#include "plan/spec.h"

enum { STATIONS = 3 };

static bool applies(const wefft_problem *problem, int ranks)
{
    (void)problem, (void)ranks;
    return true;
}

static struct layout station(struct layout whole, const int grid[2], int number)
{
    static const int cut_axes[STATIONS][2] = {{0, 1}, {0, 2}, {1, 2}};
    return layout_cut(layout_cut(whole, cut_axes[number][0], grid[0], grid[1]), cut_axes[number][1],
                      grid[1], 1);
}

static int64_t largest_share(const struct layout *whole, const int grid[2])
{
    int64_t largest = 0;
    for (int number = 0; number < STATIONS; number++) {
        const struct layout layout = station(*whole, grid, number);
        const struct patch first = layout_patch(&layout, 0);
        largest = max64(largest, patch_volume(&first));
    }
    return largest;
}

/* The grid with the smallest shares, and of those the one with the fewest messages. Pencils take
 * another exchange, though. So if there is a plane for each rank, slabs stay unless their rounding
 * idles so many ranks that pencils would save a third of a share. */
static void choose_grid(struct spec *spec)
{
    const struct layout whole = spec_whole_side(spec, WEFFT_OUTPUT);
    const int ranks = spec->ranks, slabs[2] = {ranks, 1};
    int *best = spec->problem.grid;
    memcpy(best, slabs, sizeof slabs);
    if (spec->problem.ndim < 3) return;
    for (int across = 2; across <= ranks; across++) {
        const int grid[2] = {ranks / across, across};
        if (ranks % across != 0) continue;
        const int64_t gain = largest_share(&whole, best) - largest_share(&whole, grid);
        if (gain > 0 || (gain == 0 && grid[0] + grid[1] < best[0] + best[1]))
            memcpy(best, grid, sizeof grid);
    }
    if (ranks <= min64(whole.n[0], whole.n[1]) &&
        3 * largest_share(&whole, best) > 2 * largest_share(&whole, slabs))
        memcpy(best, slabs, sizeof slabs);
}

static wefft_status lay_out(struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    const bool transposed = problem->order == WEFFT_TRANSPOSED && problem->ndim > 1;
    struct layout *input = &spec->side[WEFFT_INPUT], *output = &spec->side[WEFFT_OUTPUT];
    if (problem->grid[0] == 0) choose_grid(spec);
    *input = station(spec_whole_side(spec, WEFFT_INPUT), problem->grid, 0);
    *output =
        station(spec_whole_side(spec, WEFFT_OUTPUT), problem->grid, transposed ? STATIONS - 1 : 0);
    if (transposed) *output = layout_swapped(*output, 0, 1);
    if (problem->kind == WEFFT_R2C && problem->in_place) {
        input->real_axis = problem->ndim - 1;
        input->padded = 2 * output->n[input->real_axis];
    }
    return WEFFT_OK;
}

/* Axes with riders go first: a plain one can join the work that they leave pending. */
static wefft_status transform_axes(const struct spec *spec, wefft_direction direction,
                                   struct builder *builder, axis_set axes)
{
    const wefft_problem *problem = &spec->problem;
    const int last = problem->ndim - 1;
    const bool halves = problem->kind == WEFFT_R2C && (axes & AXIS(last));
    axis_set plain = 0;
    if (halves && direction == WEFFT_FORWARD)
        TRY(axis_real_to_complex(builder, last, problem->n[last]));
    for (int axis = WEFFT_MAX_DIMS - 1; axis >= 0; axis--) {
        if (axis > last - halves || !(axes & AXIS(axis))) continue;
        const struct formula formula = formula_of_axis(problem, axis, direction);
        if (formula_is_plain(&formula))
            plain |= AXIS(axis);
        else
            TRY(axis_apply(builder, axis, formula));
    }
    TRY(builder_transform(builder, plain));
    if (halves && direction == WEFFT_BACKWARD)
        TRY(axis_complex_to_real(builder, last, problem->n[last], true));
    return WEFFT_OK;
}

/* The axes of `left` that can be done in a layout. The real axis of WEFFT_R2C must be the first
 * forward, and the last backward. */
static axis_set ready_axes(const wefft_problem *problem, wefft_direction direction, axis_set left,
                           const struct layout *layout)
{
    const axis_set whole = left & layout_whole_axes(layout);
    const axis_set real = problem->kind == WEFFT_R2C ? left & AXIS(problem->ndim - 1) : 0;
    if (direction == WEFFT_FORWARD) return real & ~whole ? 0 : whole;
    return whole == left ? whole : whole & ~real;
}

static wefft_status build(const struct spec *spec, wefft_direction direction,
                          struct builder *builder)
{
    const wefft_problem *problem = &spec->problem;
    const bool retrace = direction == WEFFT_BACKWARD &&
                         (problem->order == WEFFT_TRANSPOSED || problem->kind == WEFFT_R2C);
    axis_set left = problem->kind == WEFFT_R2C ? AXIS(problem->ndim - 1) : 0;
    for (int axis = 0; axis < problem->ndim; axis++)
        if (problem->n[axis] > 1 || problem->kind == WEFFT_R2R) left |= AXIS(axis);

    /* Before any station, use the shares at hand; and go to the last shares if they will do. */
    for (int stop = -1; stop < STATIONS && left; stop++) {
        struct layout next = stop < 0 ? builder->layout : builder->end.layout;
        if (stop >= 0 && ready_axes(problem, direction, left, &next) != left)
            next = station(spec_whole_side(spec, WEFFT_INPUT), problem->grid,
                           retrace ? STATIONS - 1 - stop : stop);
        memcpy(next.n, builder->layout.n, sizeof next.n);
        next = layout_packed(next, builder->layout.order);
        const axis_set ready = ready_axes(problem, direction, left, &next);
        if (ready == 0) continue;
        TRY(builder_move(builder, &next));
        TRY(transform_axes(spec, direction, builder, ready));
        left &= ~ready;
    }
    return WEFFT_OK;
}

const struct strategy strategy_by_axes = {applies, lay_out, build};
