/* The stand-alone transpose. The move into the result does all but the twiddle. */
#include "plan/strategy/strategy.h"

bool strategy_transpose(const struct request *request, struct factorization *factorization)
{
    const struct spec *spec = request->spec;
    if (!spec->problem.twiddle) return spec->problem.kind == WEFFT_TRANSPOSE;
    struct subtransform *only = factorization_add(factorization, request->task, request->from, 0);
    only->twiddle_order = spec->axis[0].n * spec->axis[1].n;
    only->twiddle_axes[1] = 1;
    return true;
}
