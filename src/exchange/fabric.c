#include "exchange/fabric.h"

#include <stdlib.h>

static int compare_ranks(const void *rank, const void *neighbour)
{
    return *(const int *)rank - ((const struct neighbour *)neighbour)->rank;
}

const struct neighbour *fabric_neighbour(const struct fabric *fabric, int rank)
{
    return bsearch(&rank, fabric->neighbours, (size_t)fabric->node.size, sizeof *fabric->neighbours,
                   compare_ranks);
}

wefft_route fabric_route(const struct fabric *fabric, int rank)
{
    const struct neighbour *neighbour = fabric_neighbour(fabric, rank);
    return neighbour ? neighbour->route : WEFFT_ROUTE_MPI;
}

wefft_status fabric_announce(struct fabric *fabric, struct notice notice)
{
    TRY_MPI(
        MPI_Allgather(&notice, 2, MPI_INT64_T, fabric->notices, 2, MPI_INT64_T, fabric->node.comm));
    return WEFFT_OK;
}

wefft_status fabric_settle_route(struct fabric *fabric, wefft_route route)
{
    const struct team *node = &fabric->node;
    for (int distance = 1; distance < node->size; distance++) {
        const int to = (node->rank + distance) % node->size;
        const int from = (node->rank + node->size - distance) % node->size;
        int64_t theirs = 0;
        TRY_MPI(MPI_Sendrecv(&fabric->notices[to].value, 1, MPI_INT64_T, to, 0, &theirs, 1,
                             MPI_INT64_T, from, 0, node->comm, MPI_STATUS_IGNORE));
        if (theirs && fabric->notices[from].value) fabric->neighbours[from].route = route;
    }
    return WEFFT_OK;
}
