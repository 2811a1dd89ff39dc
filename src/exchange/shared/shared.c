#include "exchange/shared/shared.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/pages.h"
#include "exchange/carrier.h"
#include "exchange/rings.h"

static char *find(const struct fabric *fabric, const struct flight *flight)
{
    atomic_thread_fence(memory_order_acquire);
    return fabric->neighbours[fabric_neighbour(fabric, flight->chunks->peer)].ring.bytes +
           flight->notice.offset;
}

const struct carrier carrier_shared = {carrier_offer, carrier_await, find};

/* Each rank writes a word for each neighbour into its ring, after all have mapped it. */
static wefft_status prove(struct fabric *fabric, int descriptor)
{
    const struct team *node = &fabric->node;
    for (int distance = 1; distance < node->size; distance++) {
        const int to = (node->rank + distance) % node->size;
        const int from = (node->rank + node->size - distance) % node->size;
        int theirs = -1;
        descriptors_shift(node, &fabric->sockets, distance,
                          fabric_takes(fabric, to, WAY_STAGED) ? descriptor : -1, &theirs);
        if (theirs < 0) continue;

        /* A failure shows in the proof. */
        ring_open(fabric->device->runtime, theirs, &fabric->neighbours[from].ring);
        close(theirs);
    }
    MPI_Barrier(node->comm);
    for (int i = 0; i < node->size; i++)
        ((uint64_t *)fabric->outgoing.bytes)[i] = test_pattern(node->rank, i, 0);
    atomic_thread_fence(memory_order_seq_cst);
    MPI_Barrier(node->comm);
    for (int i = 0; i < node->size; i++) {
        const uint64_t *words = (const uint64_t *)fabric->neighbours[i].ring.bytes;
        fabric->notices[i].value = words && words[node->rank] == test_pattern(i, node->rank, 0);
    }
    TRY(fabric_confirm(fabric));
    for (int i = 0; i < node->size; i++)
        if (fabric->notices[i].value) fabric_link(fabric, i)->way = WAY_SHARED;
    return WEFFT_OK;
}

wefft_status shared_open(struct fabric *fabric, bool allowed)
{
    int64_t bytes = RING_BYTES;
    int descriptor = allowed ? pages_create(&bytes) : -1;
    if (descriptor >= 0 &&
        ring_open(fabric->device->runtime, descriptor, &fabric->outgoing) != WEFFT_OK) {
        close(descriptor);
        descriptor = -1;
    }
    wefft_status status = rings_open(fabric);
    THEN(status, team_agree(&fabric->all, allowed ? prove(fabric, descriptor) : WEFFT_OK));
    if (descriptor >= 0) close(descriptor);
    return status;
}
