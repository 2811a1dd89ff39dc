/* Executing a plan on host arrays. A CPU works on them where they are. Other devices work on
 * copies, whose transfers overlap the first pass and the last. */
#ifndef WEFFT_EXECUTE_HOST_H
#define WEFFT_EXECUTE_HOST_H

#include "execute/plan.h"

/* Collective. `status` is that of checking the task and the arrays. */
wefft_status plan_run_on_host(wefft_plan *plan, const struct task *task, char *src, char *dst,
                              wefft_status status);

#endif
