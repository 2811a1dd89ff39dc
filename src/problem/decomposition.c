#include "problem/decomposition.h"

#include <inttypes.h>
#include <string.h>

#include "base/integer.h"
#include "problem/factor.h"

struct layout decomposition_domain(const struct spec *spec, wefft_side domain)
{
    int64_t n[WEFFT_MAX_DIMS] = {0};
    for (int axis = 0; axis < spec->problem.ndim; axis++)
        n[axis] = spec->axis[axis].length[domain];
    const struct layout whole = layout_whole(&spec->problem, spec->problem.ndim, n);
    return spec_is_operator(spec) ? layout_with_fields(whole, 1) : whole;
}

struct layout decomposition_whole(const struct spec *spec, wefft_side side)
{
    struct layout whole = decomposition_domain(spec, spec_domain(spec, side));
    if (spec_is_operator(spec)) whole.n[BATCH_AXIS] = spec->side[side].n[BATCH_AXIS];
    return whole;
}

/* ---- Slabs and pencils ---- */

struct layout decomposition_pencils(struct layout whole, const int grid[2], int orientation)
{
    static const int cut_axes[ORIENTATIONS][2] = {{0, 1}, {0, 2}, {1, 2}};
    const int *axes = cut_axes[orientation];
    return layout_cut(layout_cut(whole, axes[0], grid[0], grid[1]), axes[1], grid[1], 1);
}

static int64_t largest_box(const struct layout *whole, const int grid[2])
{
    int64_t largest = 0;
    for (int orientation = 0; orientation < ORIENTATIONS; orientation++) {
        const struct layout layout = decomposition_pencils(*whole, grid, orientation);
        const struct box first = layout_box(&layout, 0);
        largest = max64(largest, box_volume(&first));
    }
    return largest;
}

/* The grid with the smallest boxes, and of those the one with the fewest messages. Pencils take
 * another exchange, though. So if there is a plane for each rank, slabs stay unless their rounding
 * idles so many ranks that pencils would save a third of a box. */
static void choose_grid(struct spec *spec)
{
    const struct layout whole = decomposition_whole(spec, WEFFT_OUTPUT);
    const int ranks = spec->ranks, slabs[2] = {ranks, 1};
    int *best = spec->problem.grid;
    memcpy(best, slabs, sizeof slabs);
    if (spec->problem.ndim < 3) return;
    for (int across = 2; across <= ranks; across++) {
        const int grid[2] = {ranks / across, across};
        if (ranks % across != 0) continue;
        const int64_t gain = largest_box(&whole, best) - largest_box(&whole, grid);
        if (gain > 0 || (gain == 0 && grid[0] + grid[1] < best[0] + best[1]))
            memcpy(best, grid, sizeof grid);
    }
    if (ranks <= min64(whole.n[0], whole.n[1]) &&
        3 * largest_box(&whole, best) > 2 * largest_box(&whole, slabs))
        memcpy(best, slabs, sizeof slabs);
}

static void deal_pencils(struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    const bool transposed = problem->order == WEFFT_TRANSPOSED && problem->ndim > 1;
    struct layout *input = &spec->side[WEFFT_INPUT], *output = &spec->side[WEFFT_OUTPUT];
    if (problem->grid[0] == 0) choose_grid(spec);
    *input = decomposition_pencils(*input, problem->grid, 0);
    *output = decomposition_pencils(*output, problem->grid, transposed ? ORIENTATIONS - 1 : 0);
    if (transposed) *output = layout_swapped(*output, 0, 1);
    if (spec->real_axis == problem->ndim - 1 && problem->in_place && !layout_has_halo(input) &&
        !axis_is_pruned(&spec->axis[spec->real_axis]))
        *input = layout_padded(*input, spec->real_axis, 2 * output->n[spec->real_axis]);
}

/* ---- One axis ---- */

struct layout decomposition_matrix(const struct spec *spec, int64_t length, int axis)
{
    const int64_t n0 = factor_near_root(length, spec->ranks), n[2] = {n0, length / n0};
    return layout_swapped(layout_cut(layout_whole(&spec->problem, 2, n), axis, spec->ranks, 1), 0,
                          1);
}

/* A length with a large prime factor is done as a convolution, which leaves no matrix, and kept
 * modes do not fill one. Such a spectrum is a single column. */
static bool stays_a_matrix(const struct spec *spec)
{
    const struct axis *axis = spec->axis;
    return spec->problem.order == WEFFT_TRANSPOSED && axis->transform == TRANSFORM_COMPLEX &&
           factor_is_smooth(axis->n) && axis->modes == axis->n;
}

static wefft_status deal_line(struct spec *spec)
{
    const bool cyclic = spec->problem.order == WEFFT_CYCLIC;
    const int64_t n = spec->axis[0].n;
    if (cyclic && n % ((int64_t)spec->ranks * spec->ranks) != 0)
        return FAIL(WEFFT_UNSUPPORTED,
                    "cyclic order needs the square of the %d ranks to divide the length %" PRId64,
                    spec->ranks, n);
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        spec->side[side] =
            (cyclic ? layout_cut_cyclic : layout_cut)(spec->side[side], 0, spec->ranks, 1);
    if (spec->axis[0].transform == TRANSFORM_COMPLEX)
        spec->side[WEFFT_OUTPUT].gap =
            (struct gap){spec->axis[0].modes / 2 + 1, n - spec->axis[0].modes};
    if (stays_a_matrix(spec))
        spec->side[WEFFT_OUTPUT] =
            layout_as_digits(layout_swapped(decomposition_matrix(spec, n, 0), 0, 1));
    return WEFFT_OK;
}

/* ---- All ---- */

/* From blocks of rows to blocks of columns. */
static void deal_transpose(struct spec *spec)
{
    struct layout *input = &spec->side[WEFFT_INPUT], *output = &spec->side[WEFFT_OUTPUT];
    *input = layout_cut(*input, 0, spec->ranks, 1);
    *output = layout_swapped(layout_cut(*output, 1, spec->ranks, 1), 0, 1);
}

/* Whether the output of a plan in place can lie just where the input does, between its ghost cells.
 */
static bool keeps_its_places(const struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    return problem->in_place && problem->order == WEFFT_NATURAL && !problem->input_box &&
           !problem->output_box && (problem->kind == WEFFT_C2C || problem->kind == WEFFT_R2R) &&
           problem->input_value_bytes == problem->output_value_bytes &&
           memcmp(problem->modes, problem->points, sizeof problem->modes) == 0;
}

wefft_status decomposition_choose(struct spec *spec)
{
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        spec->side[side] = decomposition_whole(spec, side);
    spec->side[WEFFT_INPUT] = layout_with_halo(spec->side[WEFFT_INPUT], spec->problem.halo);
    if (keeps_its_places(spec))
        spec->side[WEFFT_OUTPUT] = layout_with_halo(spec->side[WEFFT_OUTPUT], spec->problem.halo);
    if (spec->problem.ndim == 1 && (spec->ranks > 1 || stays_a_matrix(spec)))
        return deal_line(spec);
    (spec->problem.kind == WEFFT_TRANSPOSE ? deal_transpose : deal_pencils)(spec);
    return WEFFT_OK;
}
