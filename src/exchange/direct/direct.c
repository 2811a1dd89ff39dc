#include "exchange/direct/direct.h"

#include <string.h>

#include "exchange/peer_buffers.h"

enum { NO_BUFFER = -1 };

/* Collective over the node. */
static wefft_status announce(struct transport *transport, struct place receive_buffer)
{
    const struct peer_buffer *own = peer_buffer_find(transport, receive_buffer.memory);
    return transport_announce(
        transport, (struct notice){own ? own->number : NO_BUFFER, receive_buffer.offset});
}

static wefft_status read_notices(const struct transport *transport, struct place peers[MAX_DIRECT])
{
    for (int i = 0; i < transport->node.size; i++) {
        if (!transport_takes(transport, i, METHOD_STORES)) continue;
        const struct peer_buffer *theirs =
            peer_buffer_numbered(transport, transport->notices[i].value);
        if (!theirs)
            return FAIL(WEFFT_INVALID, "rank %d uses a buffer that this rank has destroyed",
                        transport->neighbours[i].rank);
        peers[i % MAX_DIRECT] = (struct place){.memory = theirs->peer[i % MAX_DIRECT],
                                               .offset = transport->notices[i].offset};
    }
    return WEFFT_OK;
}

wefft_status direct_survey(struct transport *transport, bool overlaps, struct place receive_buffer,
                           bool idle, struct receive_buffers *receive_buffers)
{
    receive_buffers->stores = overlaps ? transport->node_stores_nearby : transport->node_stores;
    receive_buffers->known = !transport->node_stores;
    if (!transport->node_stores) return WEFFT_OK;
    receive_buffers->idle = communicator_all(&transport->node, idle);
    TRY(announce(transport, receive_buffer));
    for (int i = 0; i < transport->node.size; i++)
        if (transport->notices[i].value == NO_BUFFER) return WEFFT_OK;
    receive_buffers->known = true;
    return read_notices(transport, receive_buffers->at);
}

wefft_status direct_find(struct transport *transport, struct place receive_buffer,
                         const struct receive_buffers *receive_buffers,
                         struct place peers[MAX_DIRECT])
{
    memcpy(peers, receive_buffers->at, sizeof receive_buffers->at);
    peers[transport->node.rank % MAX_DIRECT] = receive_buffer;
    if (receive_buffers->known) return WEFFT_OK;
    TRY(announce(transport, receive_buffer));
    return read_notices(transport, peers);
}

void direct_begin(struct transport *transport, struct place receive_buffer, struct event *vacated,
                  const struct receive_buffers *receive_buffers, struct place peers[MAX_DIRECT],
                  wefft_status *status)
{
    struct runtime *runtime = transport->device->runtime;
    if (!receive_buffers->idle) {
        THEN(*status, runtime->wait(runtime, vacated));
        if (*status != WEFFT_OK) device_drain(transport->device);

        /* Asking for the places makes the ranks meet too. */
        if (receive_buffers->known)
            ALSO(*status, mpi_status(MPI_Barrier(transport->node.comm), "MPI_Barrier"));
    }
    ALSO(*status, direct_find(transport, receive_buffer, receive_buffers, peers));
}

void direct_end(const struct transport *transport, wefft_status *status)
{
    struct runtime *runtime = transport->device->runtime;
    if (transport->exports) ALSO(*status, runtime->finish(runtime));
    const int code = MPI_Barrier(transport->node.comm);
    THEN(*status, mpi_status(code, "MPI_Barrier"));
}
