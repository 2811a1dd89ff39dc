/* Distributed 1D. With N = n0 n1, input j0 n1 + j1 and output k0 + n0 k1: transform along axis 0,
 * multiply (k0, j1) by exp(-2 pi i k0 j1 / N), and transform along axis 1. Transposed order stops
 * there, with whole rows k0 on each rank, and its backward transform retraces the steps. */
#include "plan/factor.h"
#include "plan/spec.h"

static bool applies(const wefft_problem *problem, int ranks)
{
    return problem->ndim == 1 && (ranks > 1 || problem->order == WEFFT_TRANSPOSED);
}

/* The n0 x n1 array, shared out along `axis`. */
static struct layout matrix(const struct spec *spec, int axis)
{
    const int64_t length = spec->problem.n[0], n0 = factor_near_root(length, spec->ranks);
    const int64_t n[2] = {n0, length / n0};
    return layout_cut(layout_whole(2, n, spec->problem.batch), axis, spec->ranks, 1);
}

static wefft_status lay_out(struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    const struct layout blocks =
        layout_cut(layout_whole(1, problem->n, problem->batch), 0, spec->ranks, 1);
    spec->side[WEFFT_INPUT] = blocks;
    spec->side[WEFFT_OUTPUT] = problem->order == WEFFT_TRANSPOSED ? matrix(spec, 0) : blocks;
    return WEFFT_OK;
}

static wefft_status transform_both(struct builder *builder, int first, const struct layout *second,
                                   int64_t length)
{
    builder_transform(builder, AXIS(first));
    TRY(builder_move(builder, second));
    TRY(builder_twiddle(builder, length));
    builder_transform(builder, AXIS(1 - first));
    return WEFFT_OK;
}

static wefft_status build(const struct spec *spec, wefft_direction direction,
                          struct builder *builder, struct layout *end)
{
    const bool transposed = spec->problem.order == WEFFT_TRANSPOSED;
    const struct layout rows = matrix(spec, 0), columns = matrix(spec, 1);
    if (transposed && direction == WEFFT_BACKWARD) {
        *end = layout_folded(*end, rows.n[1], 1);
        return transform_both(builder, 1, &columns, spec->problem.n[0]);
    }
    /* The first exchange has a pass to itself, which may as well make the columns contiguous. */
    const struct layout first = layout_swapped(columns, 0, 1), second = layout_swapped(rows, 0, 1);
    builder->layout = layout_folded(builder->layout, rows.n[1], 1);
    if (!transposed) *end = layout_folded(*end, rows.n[0], 0);
    TRY(builder_move(builder, &first));
    return transform_both(builder, 0, &second, spec->problem.n[0]);
}

const struct strategy strategy_three_step = {applies, lay_out, build};
