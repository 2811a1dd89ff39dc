/* Several axes, or one on a single rank: transform the axes that are whole, and move on to shares
 * in which others are. On a grid of P0 x P1 ranks the stations are
 *     n0/P0 x n1/P1 x n2,   n0/P0 x n1 x n2/P1,   n0 x n1/P0 x n2/P1,
 * and slabs, where P1 is 1, need only the first and the last. */
#include <string.h>

#include "base/integer.h"
#include "plan/spec.h"

enum { STATIONS = 3 };

static bool applies(const wefft_problem *problem, int ranks)
{
    (void)problem, (void)ranks;
    return true;
}

static struct layout station(const wefft_problem *problem, const int grid[2], int number)
{
    static const int cut_axes[STATIONS][2] = {{0, 1}, {0, 2}, {1, 2}};
    const struct layout whole = layout_whole(problem->ndim, problem->n, problem->batch);
    return layout_cut(layout_cut(whole, cut_axes[number][0], grid[0], grid[1]), cut_axes[number][1],
                      grid[1], 1);
}

static int64_t largest_share(const wefft_problem *problem, const int grid[2])
{
    int64_t largest = 0;
    for (int number = 0; number < STATIONS; number++) {
        const struct layout layout = station(problem, grid, number);
        const struct patch first = layout_patch(&layout, 0);
        largest = max64(largest, patch_volume(&first));
    }
    return largest;
}

/* Slabs, unless there are more ranks than planes; then the grid with the smallest shares, and of
 * those the one with the fewest messages. */
static void choose_grid(wefft_problem *problem, int ranks)
{
    int *best = problem->grid;
    best[0] = ranks;
    best[1] = 1;
    if (problem->ndim < 3 || ranks <= min64(problem->n[0], problem->n[1])) return;
    for (int across = 2; across <= ranks; across++) {
        const int grid[2] = {ranks / across, across};
        if (ranks % across != 0) continue;
        const int64_t gain = largest_share(problem, best) - largest_share(problem, grid);
        if (gain > 0 || (gain == 0 && grid[0] + grid[1] < best[0] + best[1]))
            memcpy(best, grid, sizeof grid);
    }
}

static wefft_status lay_out(struct spec *spec)
{
    wefft_problem *problem = &spec->problem;
    if (problem->grid[0] == 0) choose_grid(problem, spec->ranks);
    spec->side[WEFFT_INPUT] = spec->side[WEFFT_OUTPUT] = station(problem, problem->grid, 0);
    if (problem->order == WEFFT_TRANSPOSED)
        spec->side[WEFFT_OUTPUT] =
            layout_swapped(station(problem, problem->grid, STATIONS - 1), 0, 1);
    return WEFFT_OK;
}

static wefft_status build(const struct spec *spec, wefft_direction direction,
                          struct builder *builder, struct layout *end)
{
    (void)end;
    const wefft_problem *problem = &spec->problem;
    const bool retrace = direction == WEFFT_BACKWARD && problem->order == WEFFT_TRANSPOSED;
    axis_set left = 0;
    for (int axis = 0; axis < problem->ndim; axis++)
        if (problem->n[axis] > 1) left |= AXIS(axis);

    for (int stop = 0; stop < STATIONS; stop++) {
        struct layout next = station(problem, problem->grid, retrace ? STATIONS - 1 - stop : stop);
        const axis_set whole = left & layout_whole_axes(&next);
        if (whole == 0) continue;
        memcpy(next.order, builder->layout.order, sizeof next.order);
        TRY(builder_move(builder, &next));
        builder_transform(builder, whole);
        left &= ~whole;
    }
    return WEFFT_OK;
}

const struct strategy strategy_by_axes = {applies, lay_out, build};
