/* The table of a convolution: the spectrum of its chirp. It is made from ones, and left in the
 * layout in which the convolution meets it. */
#include "plan/strategy/four_step.h"
#include "plan/strategy/strategy.h"

bool strategy_chirp(const struct request *request, struct factorization *factorization)
{
    const struct chirp *chirp = &request->spec->chirp;
    if (!chirp->padded) return false;
    struct formula formula = formula_complex(chirp->padded, request->task->sign);
    formula.in = chirp_op(chirp);
    formula.in.position.weight[0] = 1;
    if (chirp->distributed) {
        const struct matrix matrix = four_step_square(request->spec, chirp->padded);
        four_step(request, &formula, &matrix, 0, factorization);
    } else {
        struct subtransform *only =
            factorization_add(factorization, request->task, request->from, AXIS(0));
        only->is_factor = true;
        only->factor.formula = formula;
    }
    return true;
}
