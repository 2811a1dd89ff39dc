#include "exchange/rings.h"

static wefft_status open_direction(struct runtime *runtime, struct pinned *ring,
                                   struct queue **queue)
{
    if (!ring->bytes) TRY(ring_open(runtime, -1, ring));
    return *queue ? WEFFT_OK : runtime->create_queue(runtime, queue);
}

wefft_status rings_open(struct fabric *fabric)
{
    struct runtime *runtime = fabric->device->runtime;
    wefft_status status = open_direction(runtime, &fabric->outgoing, &fabric->downloads);
    THEN(status, open_direction(runtime, &fabric->incoming, &fabric->uploads));
    return team_agree(&fabric->all, status);
}

static void close_ring(struct runtime *runtime, struct pinned *ring)
{
    runtime->unpin(runtime, *ring);
    *ring = (struct pinned){0};
}

void rings_close(struct fabric *fabric)
{
    struct runtime *runtime = fabric->device->runtime;
    if (!runtime) return;
    runtime->free_queue(runtime, fabric->downloads);
    runtime->free_queue(runtime, fabric->uploads);
    fabric->downloads = fabric->uploads = NULL;
    for (int i = 0; fabric->neighbours && i < fabric->node.size; i++)
        close_ring(runtime, &fabric->neighbours[i].ring);
    close_ring(runtime, &fabric->outgoing);
    close_ring(runtime, &fabric->incoming);
}
