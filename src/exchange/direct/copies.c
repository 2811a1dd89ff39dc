/* The direct route between GPUs under OpenCL: the receiver's copy engine takes each chunk from the
 * sender's outbox, which CUDA has mapped. */
#include "exchange/carrier.h"
#include "exchange/peer_buffers.h"

static char *find(const struct fabric *fabric, const struct flight *flight)
{
    const struct peer_buffer *theirs = peer_buffer_numbered(fabric, flight->notice.value);
    const int slot = fabric_neighbour(fabric, flight->chunks->peer) % MAX_DIRECT;
    return theirs ? (char *)theirs->mapped[slot] + flight->notice.offset : NULL;
}

const struct carrier carrier_copies = {carrier_offer, carrier_await, find};
