/* Building a plan's kernels side by side, where the runtime gains by that. It only saves time. */
#ifndef WEFFT_DEVICE_PREFETCH_H
#define WEFFT_DEVICE_PREFETCH_H

#include "device/launch.h"

/* The first three fields of `pattern` are set. May give NULL. */
struct prefetch *prefetch_start(const struct launch *pattern, const struct schedule *schedules,
                                int count);

/* Waits for the kernels, and frees it. Accepts NULL. */
void prefetch_finish(struct prefetch *prefetch);

#endif
