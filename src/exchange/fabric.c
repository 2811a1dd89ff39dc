#include "exchange/fabric.h"

#include <stdlib.h>

#include "base/text.h"

static int compare_ranks(const void *rank, const void *neighbour)
{
    return *(const int *)rank - ((const struct neighbour *)neighbour)->rank;
}

int fabric_neighbour(const struct fabric *fabric, int rank)
{
    const struct neighbour *found = bsearch(&rank, fabric->neighbours, (size_t)fabric->node.size,
                                            sizeof *fabric->neighbours, compare_ranks);
    return (int)(found - fabric->neighbours);
}

bool fabric_uses(const struct fabric *fabric, enum way way)
{
    for (int rank = 0; rank < fabric->all.size; rank++)
        if (rank != fabric->all.rank && fabric->network.links[rank].way == way) return true;
    return false;
}

bool fabric_stages(const struct fabric *fabric, bool off_node)
{
    const struct link *links = fabric->network.links;
    for (const struct link *link = links; link < links + fabric->all.size; link++)
        if (link->off_node == off_node && link->way == WAY_STAGED) return true;
    return false;
}

void fabric_replace_way(struct fabric *fabric, bool off_node, enum way old, enum way new)
{
    struct link *links = fabric->network.links;
    for (struct link *link = links; link < links + fabric->all.size; link++)
        if (link->off_node == off_node && link->way == old) link->way = (uint8_t) new;
}

void fabric_note_obstacle(struct fabric *fabric, int neighbour, const char *reason)
{
    char *obstacle = fabric->neighbours[neighbour].obstacle;
    if (!*obstacle) text_append(obstacle, sizeof fabric->neighbours->obstacle, "%s", reason);
}

wefft_status fabric_announce(struct fabric *fabric, struct notice notice)
{
    TRY_MPI(
        MPI_Allgather(&notice, 2, MPI_INT64_T, fabric->notices, 2, MPI_INT64_T, fabric->node.comm));
    return WEFFT_OK;
}

wefft_status fabric_confirm(struct fabric *fabric)
{
    const struct team *node = &fabric->node;
    for (int distance = 1; distance < node->size; distance++) {
        const int to = (node->rank + distance) % node->size;
        const int from = (node->rank + node->size - distance) % node->size;
        int64_t theirs = 0;
        TRY_MPI(MPI_Sendrecv(&fabric->notices[to].value, 1, MPI_INT64_T, to, 0, &theirs, 1,
                             MPI_INT64_T, from, 0, node->comm, MPI_STATUS_IGNORE));
        if (!theirs) fabric->notices[from].value = false;
    }
    return WEFFT_OK;
}

wefft_status fabric_open_cuda(struct fabric *fabric)
{
    struct runtime *runtime = fabric->device->runtime;
    if (!fabric->cuda) TRY(runtime->open_cuda(runtime, &fabric->cuda));
    fabric->exports = true;
    return WEFFT_OK;
}
