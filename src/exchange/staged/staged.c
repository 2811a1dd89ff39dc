#include "exchange/staged/staged.h"

#include <unistd.h>

#include "base/pages.h"

wefft_status staged_open(struct fabric *fabric, bool may_share)
{
    struct runtime *runtime = fabric->device->runtime;
    int64_t bytes = RING_BYTES;
    int descriptor = may_share ? pages_create(&bytes) : -1;
    if (descriptor >= 0 && ring_open(runtime, descriptor, &fabric->outgoing) != WEFFT_OK) {
        close(descriptor);
        descriptor = -1;
    }
    wefft_status status = descriptor >= 0 ? WEFFT_OK : ring_open(runtime, -1, &fabric->outgoing);
    THEN(status, ring_open(runtime, -1, &fabric->incoming));
    THEN(status, runtime->create_queue(runtime, &fabric->downloads));
    THEN(status, runtime->create_queue(runtime, &fabric->uploads));
    status = team_agree(&fabric->all, status);
    THEN(status,
         team_agree(&fabric->all, may_share ? route_shared_open(fabric, descriptor) : WEFFT_OK));
    if (descriptor >= 0) close(descriptor);
    return status;
}

void staged_close(struct fabric *fabric)
{
    struct runtime *runtime = fabric->device->runtime;
    if (!runtime) return;
    runtime->free_queue(runtime, fabric->downloads);
    runtime->free_queue(runtime, fabric->uploads);
    for (int i = 0; fabric->neighbours && i < fabric->node.size; i++)
        runtime->unpin(runtime, fabric->neighbours[i].ring);
    runtime->unpin(runtime, fabric->outgoing);
    runtime->unpin(runtime, fabric->incoming);
}
