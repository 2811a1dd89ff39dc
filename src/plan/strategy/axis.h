/* Transforms of any kind and length along an axis that each rank has whole. */
#ifndef WEFFT_PLAN_STRATEGY_AXIS_H
#define WEFFT_PLAN_STRATEGY_AXIS_H

#include "plan/builder/builder.h"
#include "plan/strategy/formula.h"

/* Leaves the axis with length `stored`. */
wefft_status axis_apply(struct builder *builder, int axis, struct formula formula, int64_t stored);

/* Does `what` along the builder's `axis`. `last` says that only the last move follows. */
wefft_status axis_transform(struct builder *builder, int axis, const struct axis *what,
                            const struct task *task, bool last);

#endif
