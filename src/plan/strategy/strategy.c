#include "plan/strategy/strategy.h"

#include "plan/pass/digits.h"
#include "plan/strategy/axes.h"
#include "plan/strategy/four_step.h"
#include "tuning/radices.h"

/* The last always applies. */
static strategy *const strategies[] = {strategy_chirp,  strategy_transpose, strategy_balanced_line,
                                       strategy_cyclic, strategy_real_line, strategy_row_each,
                                       strategy_line,   strategy_by_axes};

/* On one rank, an operator takes a long line as a matrix too. Its function can then run between the
 * passes over the rows, and the digits need never be put in order. */
static bool shares_lines(const struct spec *spec, const struct rank_context *context)
{
    const struct axis *axis = spec->axis;
    if (spec->problem.ndim != 1 || axis->transform == TRANSFORM_NONE) return false;
    if (spec->ranks > 1 || spec->side[WEFFT_OUTPUT].view.kind == VIEW_DIGITS) return true;
    return spec_is_operator(spec) && axis->transform == TRANSFORM_COMPLEX &&
           !axis_is_pruned(axis) && radices_suffice(axis->n) &&
           digits_choose(&context->config, axis->n, true).count > 1;
}

struct request strategy_request(const struct spec *spec, const struct rank_context *context,
                                const struct task *task, const struct layout *from,
                                const struct layout *to)
{
    const bool shared = shares_lines(spec, context);
    const axis_set axes = shared ? AXIS(0) : axes_with_work(spec);
    return (struct request){spec, context, task, axes, from, to, .shares_lines = shared};
}

void strategy_factorize(const struct request *request, struct factorization *factorization)
{
    factorization->count = 0;
    for (strategy *const *next = strategies; !(*next)(request, factorization);)
        next++;
}

void strategy_retrace(const struct request *back, const struct factorization *there,
                      struct factorization *factorization)
{
    const struct subtransform *last = &there->at[there->count - 1];
    factorization->count = 0;
    if (last->is_factor)
        four_step(back, NULL, &there->matrix, last->axes == AXIS(there->matrix.axis[1]),
                  factorization);
    for (int i = there->count - 1; i >= 0 && !last->is_factor; i--)
        factorization_add(factorization, back->task, &there->at[i].layout, there->at[i].axes);
}
