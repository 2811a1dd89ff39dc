#include "exchange/transport.h"

#include <stdlib.h>

#include "base/text.h"

static int compare_ranks(const void *rank, const void *neighbour)
{
    return *(const int *)rank - ((const struct neighbour *)neighbour)->rank;
}

int transport_neighbour(const struct transport *transport, int rank)
{
    const struct neighbour *found =
        bsearch(&rank, transport->neighbours, (size_t)transport->node.size,
                sizeof *transport->neighbours, compare_ranks);
    return (int)(found - transport->neighbours);
}

bool transport_uses(const struct transport *transport, enum method method)
{
    for (int rank = 0; rank < transport->all.size; rank++)
        if (rank != transport->all.rank && transport->network.links[rank].method == method)
            return true;
    return false;
}

bool transport_needs_addresses(const struct transport *transport)
{
    return transport_uses(transport, METHOD_COPIES) || transport_uses(transport, METHOD_NCCL) ||
           transport_uses(transport, METHOD_POINTERS);
}

bool transport_stages(const struct transport *transport, bool off_node)
{
    const struct link *links = transport->network.links;
    for (const struct link *link = links; link < links + transport->all.size; link++)
        if (link->off_node == off_node && link->method == METHOD_STAGED) return true;
    return false;
}

void transport_replace_method(struct transport *transport, bool off_node, enum method old,
                              enum method new)
{
    struct link *links = transport->network.links;
    for (struct link *link = links; link < links + transport->all.size; link++)
        if (link->off_node == off_node && link->method == old) link->method = (uint8_t) new;
}

void transport_note_obstacle(struct transport *transport, int neighbour, const char *reason)
{
    char *obstacle = transport->neighbours[neighbour].obstacle;
    if (!*obstacle) text_append(obstacle, sizeof transport->neighbours->obstacle, "%s", reason);
}

wefft_status transport_announce(struct transport *transport, struct notice notice)
{
    TRY_MPI(MPI_Allgather(&notice, 2, MPI_INT64_T, transport->notices, 2, MPI_INT64_T,
                          transport->node.comm));
    return WEFFT_OK;
}

wefft_status transport_confirm(struct transport *transport)
{
    const struct communicator *node = &transport->node;
    for (int distance = 1; distance < node->size; distance++) {
        const int to = (node->rank + distance) % node->size;
        const int from = (node->rank + node->size - distance) % node->size;
        int64_t theirs = 0;
        TRY_MPI(MPI_Sendrecv(&transport->notices[to].value, 1, MPI_INT64_T, to, 0, &theirs, 1,
                             MPI_INT64_T, from, 0, node->comm, MPI_STATUS_IGNORE));
        if (!theirs) transport->notices[from].value = false;
    }
    return WEFFT_OK;
}

wefft_status transport_open_cuda(struct transport *transport)
{
    struct runtime *runtime = transport->device->runtime;
    if (!transport->cuda) TRY(runtime->open_cuda(runtime, &transport->cuda));
    transport->exports = true;
    return WEFFT_OK;
}
