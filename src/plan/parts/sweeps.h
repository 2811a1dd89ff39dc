/* A task in stages: slower than its strategy, as it may take more exchanges and smaller ones, but
 * with a workspace that can be made small, however the array is shaped. */
#ifndef WEFFT_PLAN_PARTS_SWEEPS_H
#define WEFFT_PLAN_PARTS_SWEEPS_H

#include "plan/parts/partition.h"

/* The steps come with their buffers. */
wefft_status stages_schedule(const struct staging *staging);

#endif
