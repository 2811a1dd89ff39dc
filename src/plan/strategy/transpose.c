/* The stand-alone transpose: from blocks of rows to blocks of columns. */
#include "plan/spec.h"

static bool applies(const wefft_problem *problem, int ranks)
{
    (void)ranks;
    return problem->kind == WEFFT_TRANSPOSE;
}

static wefft_status lay_out(struct spec *spec)
{
    const struct layout whole = spec_whole_side(spec, WEFFT_INPUT);
    spec->side[WEFFT_INPUT] = layout_cut(whole, 0, spec->ranks, 1);
    spec->side[WEFFT_OUTPUT] = layout_swapped(layout_cut(whole, 1, spec->ranks, 1), 0, 1);
    return WEFFT_OK;
}

static wefft_status build(const struct spec *spec, wefft_direction direction,
                          struct builder *builder)
{
    (void)direction;
    const wefft_problem *problem = &spec->problem;
    return problem->twiddle ? builder_twiddle(builder, problem->n[0] * problem->n[1]) : WEFFT_OK;
}

const struct strategy strategy_transpose = {applies, lay_out, build};
