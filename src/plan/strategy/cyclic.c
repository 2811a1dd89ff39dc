/* 1D with one exchange. Rank r holds x[r + P j], which is column r of the array seen as N/P x P.
 * It transforms that column, and the twiddled columns are dealt out row by row for P-point
 * transforms. Row k gives the modes k + m N/P, which all belong to rank k mod P if P divides N/P.
 */
#include <inttypes.h>

#include "plan/spec.h"

static bool applies(const wefft_problem *problem, int ranks)
{
    return problem->order == WEFFT_CYCLIC && (ranks > 1 || problem->ndim > 1);
}

static wefft_status lay_out(struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    if (problem->ndim != 1)
        return FAIL(WEFFT_UNSUPPORTED, "cyclic order is for 1D transforms, but ndim is %d",
                    problem->ndim);
    if (problem->n[0] % ((int64_t)spec->ranks * spec->ranks) != 0)
        return FAIL(WEFFT_UNSUPPORTED,
                    "cyclic order needs the square of the %d ranks to divide the length %" PRId64,
                    spec->ranks, problem->n[0]);
    struct layout dealt =
        layout_cut(layout_whole(1, problem->n, problem->batch), 0, spec->ranks, 1);
    dealt.cut[0].cyclic = true;
    spec->side[WEFFT_INPUT] = spec->side[WEFFT_OUTPUT] = dealt;
    return WEFFT_OK;
}

static wefft_status build(const struct spec *spec, wefft_direction direction,
                          struct builder *builder, struct layout *end)
{
    (void)direction;
    const int64_t length = spec->problem.n[0], n[2] = {length / spec->ranks, spec->ranks};
    struct layout rows = layout_cut(layout_whole(2, n, spec->problem.batch), 0, spec->ranks, 1);
    rows = layout_swapped(rows, 0, 1);
    rows.cut[0].cyclic = true;

    builder->layout = layout_folded(builder->layout, n[1], 1);
    *end = layout_folded(*end, n[0], 0);
    builder_transform(builder, AXIS(0));
    TRY(builder_move(builder, &rows));
    TRY(builder_twiddle(builder, length));
    builder_transform(builder, AXIS(1));
    return WEFFT_OK;
}

const struct strategy strategy_cyclic = {applies, lay_out, build};
