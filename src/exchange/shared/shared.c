#include "exchange/shared/shared.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/pages.h"
#include "exchange/backend.h"
#include "exchange/rings.h"

static char *find(const struct transport *transport, const struct request *request)
{
    atomic_thread_fence(memory_order_acquire);
    return transport->neighbours[transport_neighbour(transport, request->chunks->peer)].ring.bytes +
           request->notice.offset;
}

const struct backend backend_shared = {backend_offer, backend_await, find};

/* Each rank writes a word for each neighbour into its ring, after all have mapped it. */
static wefft_status prove(struct transport *transport, int descriptor)
{
    const struct communicator *node = &transport->node;
    for (int distance = 1; distance < node->size; distance++) {
        const int to = (node->rank + distance) % node->size;
        const int from = (node->rank + node->size - distance) % node->size;
        int theirs = -1;
        descriptors_shift(node, &transport->sockets, distance,
                          transport_takes(transport, to, METHOD_STAGED) ? descriptor : -1, &theirs);
        if (theirs < 0) continue;

        /* A failure shows in the proof. */
        ring_open(transport->device->runtime, theirs, &transport->neighbours[from].ring);
        close(theirs);
    }
    MPI_Barrier(node->comm);
    for (int i = 0; i < node->size; i++)
        ((uint64_t *)transport->outgoing.bytes)[i] = test_pattern(node->rank, i, 0);
    atomic_thread_fence(memory_order_seq_cst);
    MPI_Barrier(node->comm);
    for (int i = 0; i < node->size; i++) {
        const uint64_t *words = (const uint64_t *)transport->neighbours[i].ring.bytes;
        transport->notices[i].value = words && words[node->rank] == test_pattern(i, node->rank, 0);
    }
    TRY(transport_confirm(transport));
    for (int i = 0; i < node->size; i++)
        if (transport->notices[i].value) transport_link(transport, i)->method = METHOD_SHARED;
    return WEFFT_OK;
}

wefft_status shared_open(struct transport *transport, bool allowed)
{
    int64_t bytes = RING_BYTES;
    int descriptor = allowed ? pages_create(&bytes) : -1;
    if (descriptor >= 0 &&
        ring_open(transport->device->runtime, descriptor, &transport->outgoing) != WEFFT_OK) {
        close(descriptor);
        descriptor = -1;
    }
    wefft_status status = rings_open(transport);
    THEN(status,
         communicator_agree(&transport->all, allowed ? prove(transport, descriptor) : WEFFT_OK));
    if (descriptor >= 0) close(descriptor);
    return status;
}
