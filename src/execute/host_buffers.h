/* The buffers and tables that an execution brings for the caller's code, if they lie on the host.
 */
#ifndef WEFFT_EXECUTE_HOST_BUFFERS_H
#define WEFFT_EXECUTE_HOST_BUFFERS_H

#include "execute/plan.h"

struct host_buffer {
    char *bytes; /* or NULL */
    size_t size;
    bool read_only;
};

/* Gives each device memory in `given`: a CPU's is the array itself, and any other's a copy. Close
 * them even if this fails. */
wefft_status host_buffers_open(const wefft_plan *plan, const struct host_buffer *buffers,
                               struct given *given);

/* Brings back what may have changed. The device must be done with them. */
wefft_status host_buffers_fetch(const wefft_plan *plan, const struct host_buffer *buffers,
                                const struct given *given);

void host_buffers_close(const wefft_plan *plan, const struct host_buffer *buffers,
                        struct given *given);

/* Whether the device can work on host memory at this address. Drivers copy an array that is not
 * aligned for its elements. */
static inline bool host_can_lend(const wefft_plan *plan, const void *address)
{
    return plan_runtime(plan)->info.cpu && plan->config.tuning.vectors &&
           (uintptr_t)address % (2 * sizeof(double)) == 0;
}

#endif
