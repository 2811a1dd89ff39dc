/* Transforms of any kind and length along an axis that each rank has whole. */
#ifndef WEFFT_PLAN_STRATEGY_AXIS_H
#define WEFFT_PLAN_STRATEGY_AXIS_H

#include "plan/builder.h"
#include "plan/strategy/formula.h"

wefft_status axis_apply(struct builder *builder, int axis, struct formula formula);

/* From `n` reals to half a spectrum, and back. `last` says that only the last move follows. */
wefft_status axis_real_to_complex(struct builder *builder, int axis, int64_t n, int sign);
wefft_status axis_complex_to_real(struct builder *builder, int axis, int64_t n, int sign,
                                  bool last);

#endif
