/* The schedules of a halo: one launch packs all faces, edges and corners, one exchange moves them,
 * and one launch unpacks or adds them. */
#ifndef WEFFT_PLAN_HALO_H
#define WEFFT_PLAN_HALO_H

#include "plan/parts/part.h"

/* Opens the build's schedule, and gives it the steps of the task. */
wefft_status halo_add_steps(const struct build *build, const struct task *task);

#endif
