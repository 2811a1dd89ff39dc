/* Any transform along an axis, in place: as an ordinary plan for a group of its lines, which is
 * small enough for the scratch to be its workspace, and runs on each group in turn. */
#ifndef WEFFT_PLAN_PARTS_AXIS_IN_PLACE_H
#define WEFFT_PLAN_PARTS_AXIS_IN_PLACE_H

#include "plan/inplace/job.h"

/* A group has at least one line, even if that passes the scratch. */
wefft_status groups_add_steps(const struct axis_job *job);

#endif
