/* What stands behind a wefft_context. */
#ifndef WEFFT_EXECUTE_CONTEXT_H
#define WEFFT_EXECUTE_CONTEXT_H

#include "exchange/revocation.h"
#include "execute/host_transfer.h"
#include "tuning/wisdom.h"

struct wefft_context {
    struct device device;
    struct transport transport;
    wefft_plan *plans; /* those alive, linked through `next` */
    int verbose, profiles;
    struct wisdom wisdom;               /* empty except on rank 0 */
    struct host_transfer host_transfer; /* opened on first use */
};

/* Collective. Fails if `status`, which is that of the caller's other arguments, does on any rank.
 */
wefft_status context_create(MPI_Comm comm, runtime_opener *open, void *queue, wefft_status status,
                            wefft_context **context);

/* Collective. Its plans and buffers go with it. */
void context_destroy(wefft_context *context);

/* Collective. Waits for the queue. */
static inline wefft_status context_finish(wefft_context *context)
{
    struct runtime *runtime = context->device.runtime;
    return revocation_agree(&context->transport, runtime->finish(runtime));
}

#endif
