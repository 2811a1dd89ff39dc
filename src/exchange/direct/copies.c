/* The direct route between GPUs, under OpenCL or in a plan that overlaps: the receiver's copy
 * engine takes each chunk from the sender's send buffer, which CUDA has mapped. */
#include "exchange/backend.h"
#include "exchange/peer_buffers.h"

static char *find(const struct transport *transport, const struct request *request)
{
    const struct peer_buffer *theirs = peer_buffer_numbered(transport, request->notice.value);
    const int slot = transport_neighbour(transport, request->chunks->peer) % MAX_DIRECT;
    if (!theirs) return NULL;
    return (char *)(transport->cuda ? theirs->mapped : theirs->peer)[slot] + request->notice.offset;
}

const struct backend backend_copies = {backend_offer, backend_await, find};
