/* 1D with one exchange. Rank r holds x[r + P j], which is column r of the array seen as N/P x P.
 * It transforms that column, and the twiddled columns are dealt out row by row for P-point
 * transforms. Row k gives the modes k + m N/P, which all belong to rank k mod P if P divides N/P.
 */
#include <inttypes.h>

#include "plan/axis.h"
#include "plan/strategy/three_step.h"

static bool applies(const wefft_problem *problem, int ranks)
{
    return problem->order == WEFFT_CYCLIC && ranks > 1;
}

static wefft_status lay_out(struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    if (problem->n[0] % ((int64_t)spec->ranks * spec->ranks) != 0)
        return FAIL(WEFFT_UNSUPPORTED,
                    "cyclic order needs the square of the %d ranks to divide the length %" PRId64,
                    spec->ranks, problem->n[0]);
    TRY(three_step_lay_out_blocks(spec));
    spec->side[WEFFT_INPUT].cut[0].cyclic = spec->side[WEFFT_OUTPUT].cut[0].cyclic = true;
    return WEFFT_OK;
}

static wefft_status build(const struct spec *spec, wefft_direction direction,
                          struct builder *builder)
{
    (void)direction;
    const int64_t length = spec->problem.n[0], n[2] = {length / spec->ranks, spec->ranks};
    const struct layout whole = layout_whole(&spec->problem, 2, n);
    const struct layout columns = layout_cut(whole, 1, spec->ranks, 1);
    struct layout rows = layout_swapped(layout_cut(whole, 0, spec->ranks, 1), 0, 1);
    rows.cut[0].cyclic = true;

    three_step_fold_start(builder, n[1], 1);
    builder->end.layout = layout_folded(builder->end.layout, n[0], 0);
    TRY(builder_move(builder, &columns));
    TRY(axis_apply(builder, 0, formula_complex(n[0], builder->sign)));
    TRY(builder_move(builder, &rows));
    TRY(builder_twiddle(builder, length));
    return axis_apply(builder, 1, formula_complex(n[1], builder->sign));
}

const struct strategy strategy_cyclic = {applies, lay_out, build};
