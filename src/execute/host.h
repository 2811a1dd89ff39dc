/* Executing a plan on host arrays. A CPU works on them where they are. Other devices work on
 * copies, whose transfers overlap the first pass and the last. */
#ifndef WEFFT_EXECUTE_HOST_H
#define WEFFT_EXECUTE_HOST_H

#include "execute/host_buffers.h"
#include "execute/run.h"

struct host_arrays {
    char *src, *dst;
    struct host_buffer buffers[BUFFERS_AND_TABLES];
};

/* Collective. The arrays stand in for the execution's. `status` is that of checking both. */
wefft_status plan_run_on_host(wefft_plan *plan, struct execution execution,
                              const struct host_arrays *host, wefft_status status);

#endif
