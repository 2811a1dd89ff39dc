#include "exchange/direct/direct.h"

#include <string.h>

#include "exchange/peer_buffers.h"

enum { NO_BUFFER = -1 };

void direct_acquire(const struct fabric *fabric, struct memory *memory, wefft_status *status)
{
    struct runtime *runtime = fabric->device->runtime;
    if (fabric->exports && memory) ALSO(*status, runtime->acquire(runtime, memory));
}

void direct_release(const struct fabric *fabric, const struct place *places, int count,
                    wefft_status *status)
{
    struct runtime *runtime = fabric->device->runtime;
    if (!fabric->exports) return;
    for (int i = 0; i < count; i++)
        if (places[i].memory) ALSO(*status, runtime->release(runtime, places[i].memory));
    ALSO(*status, runtime->finish(runtime));
}

/* Collective over the node. */
static wefft_status announce(struct fabric *fabric, struct place landing)
{
    const struct peer_buffer *own = peer_buffer_find(fabric, landing.memory);
    return fabric_announce(fabric, (struct notice){own ? own->number : NO_BUFFER, landing.offset});
}

static wefft_status read_notices(const struct fabric *fabric, struct place peers[MAX_DIRECT])
{
    for (int i = 0; i < fabric->node.size; i++) {
        if (!fabric_takes(fabric, i, WAY_STORES)) continue;
        const struct peer_buffer *theirs = peer_buffer_numbered(fabric, fabric->notices[i].value);
        if (!theirs)
            return FAIL(WEFFT_INVALID, "rank %d uses a buffer that this rank has destroyed",
                        fabric->neighbours[i].rank);
        peers[i % MAX_DIRECT] = (struct place){.memory = theirs->peer[i % MAX_DIRECT],
                                               .offset = fabric->notices[i].offset};
    }
    return WEFFT_OK;
}

wefft_status direct_fix_landings(struct fabric *fabric, struct place landing,
                                 struct landings *landings)
{
    if (!fabric->node_stores) return WEFFT_OK;
    TRY(announce(fabric, landing));
    for (int i = 0; i < fabric->node.size; i++)
        if (fabric->notices[i].value == NO_BUFFER) return WEFFT_OK;
    landings->fixed = true;
    return read_notices(fabric, landings->at);
}

void direct_begin(struct fabric *fabric, struct place landing, const struct landings *landings,
                  struct place peers[MAX_DIRECT], wefft_status *status)
{
    if (landings->fixed) {
        memcpy(peers, landings->at, sizeof landings->at);
    } else if (fabric->node_stores) {
        /* Peers may store only once this rank's earlier work on the buffer is over. */
        direct_release(fabric, &landing, 1, status);
        ALSO(*status, announce(fabric, landing));
        THEN(*status, read_notices(fabric, peers));
        direct_acquire(fabric, landing.memory, status);
    }
    for (int slot = 0; slot < MAX_DIRECT; slot++)
        direct_acquire(fabric, peers[slot].memory, status);
    peers[fabric->node.rank % MAX_DIRECT] = landing;
}

void direct_end(struct fabric *fabric, const struct place peers[MAX_DIRECT], wefft_status *status)
{
    if (!fabric->node_stores) return;
    direct_release(fabric, peers, MAX_DIRECT, status);
    const int code = MPI_Barrier(fabric->node.comm);
    THEN(*status, mpi_status(code, "MPI_Barrier"));
    direct_acquire(fabric, peers[fabric->node.rank % MAX_DIRECT].memory, status);
}
