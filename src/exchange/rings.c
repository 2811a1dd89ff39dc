#include "exchange/rings.h"

static wefft_status open_direction(struct runtime *runtime, struct pinned *ring,
                                   struct queue **queue)
{
    if (!ring->bytes) TRY(ring_open(runtime, -1, ring));
    return *queue ? WEFFT_OK : runtime->create_queue(runtime, queue);
}

wefft_status rings_open(struct transport *transport)
{
    struct runtime *runtime = transport->device->runtime;
    wefft_status status = open_direction(runtime, &transport->outgoing, &transport->downloads);
    THEN(status, open_direction(runtime, &transport->incoming, &transport->uploads));
    return communicator_agree(&transport->all, status);
}

static void close_ring(struct runtime *runtime, struct pinned *ring)
{
    runtime->unpin(runtime, *ring);
    *ring = (struct pinned){0};
}

void rings_close(struct transport *transport)
{
    struct runtime *runtime = transport->device->runtime;
    if (!runtime) return;
    runtime->free_queue(runtime, transport->downloads);
    runtime->free_queue(runtime, transport->uploads);
    transport->downloads = transport->uploads = NULL;
    for (int i = 0; transport->neighbours && i < transport->node.size; i++)
        close_ring(runtime, &transport->neighbours[i].ring);
    close_ring(runtime, &transport->outgoing);
    close_ring(runtime, &transport->incoming);
}
