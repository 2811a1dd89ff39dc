/* The stand-alone transpose. The move into the result does all but the twiddle. */
#include "plan/strategy/strategy.h"

static bool applies(const struct request *request)
{
    return request->spec->problem.kind == WEFFT_TRANSPOSE;
}

static void factorize(const struct request *request, struct factorization *factorization)
{
    const struct spec *spec = request->spec;
    if (!spec->problem.twiddle) return;
    struct subtransform *only = factorization_add(factorization, request->task, request->from, 0);
    only->twiddle_order = spec->axis[0].n * spec->axis[1].n;
    only->twiddle_axes[1] = 1;
}

const struct strategy strategy_transpose = {applies, factorize};
