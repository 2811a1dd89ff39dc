/* A transform as sweeps. With unlimited room it is one sweep of one part. Otherwise each sweep
 * takes as many axes as leave its parts small enough. Between sweeps the array waits in `dst` if it
 * has that shape, and else in the workspace. */
#ifndef WEFFT_PLAN_PARTS_SWEEPS_H
#define WEFFT_PLAN_PARTS_SWEEPS_H

#include "plan/parts/partition.h"

wefft_status sweeps_add(const struct planning *planning, const struct task *task,
                        const struct array *source, const struct array *result);

#endif
