/* A strategy is one way to solve a family of problems. */
#ifndef WEFFT_PLAN_STRATEGY_STRATEGY_H
#define WEFFT_PLAN_STRATEGY_STRATEGY_H

#include "plan/builder/builder.h"

struct strategy {
    bool (*applies)(const struct spec *spec);
    builder_moves *moves;
};

extern const struct strategy strategy_chirp, strategy_transpose, strategy_cyclic,
    strategy_real_line, strategy_three_step, strategy_by_axes;

const struct strategy *strategy_for(const struct spec *spec);

#endif
