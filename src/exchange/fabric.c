#include "exchange/fabric.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/integer.h"
#include "base/text.h"
#include "exchange/direct.h"
#include "exchange/staged.h"

static wefft_status read_fastest_route(int *fastest)
{
    static const char *const names[] = {"direct", "shared", "mpi"};
    const char *request = text_from_environment("WEFFT_ROUTE");
    for (*fastest = 0; *fastest < (int)COUNT_OF(names); ++*fastest)
        if (!request || strcmp(request, names[*fastest]) == 0) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "WEFFT_ROUTE is \"%s\"; it takes direct, shared or mpi", request);
}

static wefft_status allocate_tables(struct fabric *fabric)
{
    const size_t count = (size_t)fabric->node.size;
    fabric->slots = calloc((size_t)fabric->all.size, sizeof *fabric->slots);
    fabric->neighbours = calloc(count, sizeof *fabric->neighbours);
    fabric->notices = calloc(count, sizeof *fabric->notices);
    fabric->mail.sockets = calloc(count, sizeof *fabric->mail.sockets);
    for (size_t i = 0; fabric->mail.sockets && i < count; i++)
        fabric->mail.sockets[i] = -1;
    if (fabric->slots && fabric->neighbours && fabric->notices && fabric->mail.sockets)
        return WEFFT_OK;
    return OUT_OF_HOST_MEMORY();
}

static wefft_status meet_neighbours(struct fabric *fabric, int *fastest)
{
    TRY(fabric_announce(fabric, (struct notice){.value = fabric->all.rank}));
    for (int i = 0; i < fabric->node.size; i++) {
        fabric->neighbours[i].rank = (int)fabric->notices[i].value;
        fabric->neighbours[i].route = i == fabric->node.rank ? WEFFT_ROUTE_DIRECT : WEFFT_ROUTE_MPI;
    }
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, fastest, 1, MPI_INT, MPI_MAX, fabric->node.comm));
    if (fabric->node.size == 1) *fastest = WEFFT_ROUTE_MPI;
    if (*fastest < WEFFT_ROUTE_MPI) mail_connect(&fabric->node, &fabric->mail);
    return *fastest == WEFFT_ROUTE_DIRECT ? direct_open(fabric) : WEFFT_OK;
}

wefft_status fabric_open(struct fabric *fabric)
{
    int fastest = 0;
    wefft_status status = read_fastest_route(&fastest);
    THEN(status, allocate_tables(fabric));
    TRY(team_agree(&fabric->all, status));
    TRY(team_agree(&fabric->all, meet_neighbours(fabric, &fastest)));

    int staged_peers = fabric->all.size;
    for (int i = 0; i < fabric->node.size; i++) {
        if (fabric->neighbours[i].route != WEFFT_ROUTE_DIRECT) continue;
        fabric->slots[fabric->neighbours[i].rank] = (uint8_t)(1 + i % MAX_DIRECT);
        staged_peers--;
    }
    if (team_all(&fabric->all, staged_peers == 0)) return WEFFT_OK;
    return staged_open(fabric, fastest <= WEFFT_ROUTE_SHARED);
}

void fabric_close(struct fabric *fabric)
{
    direct_close(fabric);
    staged_close(fabric);
    for (int i = 0; fabric->mail.sockets && i < fabric->node.size; i++)
        if (fabric->mail.sockets[i] >= 0) close(fabric->mail.sockets[i]);
    free(fabric->slots);
    free(fabric->neighbours);
    free(fabric->notices);
    free(fabric->mail.sockets);
}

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
