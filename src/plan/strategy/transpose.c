/* The stand-alone transpose. The last move does all but the twiddle. */
#include "plan/strategy/strategy.h"

static bool applies(const struct spec *spec)
{
    return spec->problem.kind == WEFFT_TRANSPOSE;
}

static wefft_status moves(const struct spec *spec, const struct task *task, struct builder *builder)
{
    if (!spec->problem.twiddle) return WEFFT_OK;
    return builder_twiddle(builder, spec->axis[0].n * spec->axis[1].n, task->sign);
}

const struct strategy strategy_transpose = {applies, moves};
