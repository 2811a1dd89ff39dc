#include "exchange/direct/direct.h"

#include "exchange/direct/peer_buffers.h"

enum { NO_BUFFER = -1 };

void direct_acquire(const struct fabric *fabric, struct memory *memory, wefft_status *status)
{
    struct runtime *runtime = fabric->device->runtime;
    if (fabric->shares_memory && memory) ALSO(*status, runtime->acquire(runtime, memory));
}

void direct_release(const struct fabric *fabric, const struct place *places, int count,
                    wefft_status *status)
{
    struct runtime *runtime = fabric->device->runtime;
    if (!fabric->shares_memory) return;
    for (int i = 0; i < count; i++)
        if (places[i].memory) ALSO(*status, runtime->release(runtime, places[i].memory));
    ALSO(*status, runtime->finish(runtime));
}

void direct_begin(struct fabric *fabric, struct place landing, struct place peers[MAX_DIRECT],
                  wefft_status *status)
{
    peers[fabric->node.rank % MAX_DIRECT] = landing;
    if (!fabric->node_has_direct) return;

    /* Peers may store only once this rank's earlier work on the buffer is over. */
    const struct peer_buffer *own = peer_buffer_find(fabric, landing.memory);
    direct_release(fabric, &landing, 1, status);
    const wefft_status announced =
        fabric_announce(fabric, (struct notice){own ? own->number : NO_BUFFER, landing.offset});
    THEN(*status, announced);

    for (int i = 0; i < fabric->node.size && *status == WEFFT_OK; i++) {
        if (!fabric_is_direct_peer(fabric, i)) continue;
        const struct peer_buffer *theirs = peer_buffer_numbered(fabric, fabric->notices[i].value);
        if (theirs)
            peers[i % MAX_DIRECT] = (struct place){.memory = theirs->peer[i % MAX_DIRECT],
                                                   .offset = fabric->notices[i].offset};
        else
            *status = FAIL(WEFFT_INVALID, "rank %d uses a buffer that this rank has destroyed",
                           fabric->neighbours[i].rank);
    }
    for (int slot = 0; slot < MAX_DIRECT; slot++)
        direct_acquire(fabric, peers[slot].memory, status);
}

void direct_end(struct fabric *fabric, const struct place peers[MAX_DIRECT], wefft_status *status)
{
    if (!fabric->node_has_direct) return;
    direct_release(fabric, peers, MAX_DIRECT, status);
    const int code = MPI_Barrier(fabric->node.comm);
    THEN(*status, mpi_status(code, "MPI_Barrier"));
    direct_acquire(fabric, peers[fabric->node.rank % MAX_DIRECT].memory, status);
}
