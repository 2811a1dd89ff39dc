#include "plan/strategy/strategy.h"

/* The first that applies is taken; the last always does. */
static const struct strategy *const strategies[] = {&strategy_chirp,      &strategy_transpose,
                                                    &strategy_cyclic,     &strategy_real_line,
                                                    &strategy_three_step, &strategy_by_axes};

const struct strategy *strategy_for(const struct spec *spec)
{
    const struct strategy *const *strategy = strategies;
    while (!(*strategy)->applies(spec))
        strategy++;
    return *strategy;
}
