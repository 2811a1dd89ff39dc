/* What direct peers must know of each other's receive buffers: where they lie, and when they may
 * store into them. */
#ifndef WEFFT_EXECUTE_RECEIVE_BUFFERS_H
#define WEFFT_EXECUTE_RECEIVE_BUFFERS_H

#include "execute/plan.h"

/* Collective, once the plan has its workspace, and again if it stops alternating. */
wefft_status receive_buffers_survey(wefft_plan *plan);

#endif
