#include "exchange/routes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/integer.h"
#include "base/text.h"
#include "exchange/direct/peer_buffers.h"
#include "exchange/direct/proof.h"
#include "exchange/staged/staged.h"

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
    fabric->sockets.to = calloc(count, sizeof *fabric->sockets.to);
    for (size_t i = 0; fabric->sockets.to && i < count; i++)
        fabric->sockets.to[i] = -1;
    if (fabric->slots && fabric->neighbours && fabric->notices && fabric->sockets.to)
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
    if (*fastest < WEFFT_ROUTE_MPI) descriptors_connect(&fabric->node, &fabric->sockets);
    return *fastest == WEFFT_ROUTE_DIRECT ? direct_prove(fabric) : WEFFT_OK;
}

wefft_status routes_open(struct fabric *fabric)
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

void routes_close(struct fabric *fabric)
{
    peer_buffers_close(fabric);
    staged_close(fabric);
    for (int i = 0; fabric->sockets.to && i < fabric->node.size; i++)
        if (fabric->sockets.to[i] >= 0) close(fabric->sockets.to[i]);
    free(fabric->slots);
    free(fabric->neighbours);
    free(fabric->notices);
    free(fabric->sockets.to);
}
