#include "exchange/routes.h"

#include <stdlib.h>
#include <unistd.h>

#include "exchange/choice.h"
#include "exchange/direct/proof.h"
#include "exchange/peer_buffers.h"
#include "exchange/rings.h"

static wefft_status allocate_tables(struct fabric *fabric)
{
    const size_t count = (size_t)fabric->node.size;
    const int rank = fabric->all.rank, ranks = fabric->all.size;
    fabric->site = (struct site){rank, ranks, .slots = calloc((size_t)ranks, sizeof(uint8_t))};
    fabric->network = (struct network){
        rank, ranks, fabric->node.size, calloc((size_t)ranks, sizeof(struct link)), GPU_CHUNK_BYTES,
        false};
    fabric->neighbours = calloc(count, sizeof *fabric->neighbours);
    fabric->notices = calloc(count, sizeof *fabric->notices);
    fabric->sockets.to = calloc(count, sizeof *fabric->sockets.to);
    for (size_t i = 0; fabric->sockets.to && i < count; i++)
        fabric->sockets.to[i] = -1;
    if (fabric->site.slots && fabric->network.links && fabric->neighbours && fabric->notices &&
        fabric->sockets.to)
        return WEFFT_OK;
    return OUT_OF_HOST_MEMORY();
}

/* Collective over the node. Every pair starts out staged. */
static wefft_status meet_neighbours(struct fabric *fabric)
{
    for (int rank = 0; rank < fabric->all.size; rank++)
        fabric->network.links[rank] = (struct link){WAY_STAGED, .off_node = true};
    TRY(fabric_announce(fabric, (struct notice){.value = fabric->all.rank}));
    for (int i = 0; i < fabric->node.size; i++) {
        fabric->neighbours[i].rank = (int)fabric->notices[i].value;
        *fabric_link(fabric, i) =
            (struct link){.way = i == fabric->node.rank ? WAY_STORES : WAY_STAGED};
    }
    return WEFFT_OK;
}

/* A CUDA context takes much device memory, so one that no way needs is closed. */
static void close_cuda(struct fabric *fabric)
{
    if (fabric->cuda) fabric->cuda->close(fabric->cuda);
    fabric->cuda = NULL;
}

/* Collective. Also closes what was opened for ways that no pair has kept. */
static void describe_site(struct fabric *fabric)
{
    uint8_t *slots = (uint8_t *)fabric->site.slots;
    for (int i = 0; i < fabric->node.size; i++)
        if (fabric_link(fabric, i)->way == WAY_STORES)
            slots[fabric->neighbours[i].rank] = (uint8_t)(1 + i % MAX_DIRECT);
    const bool copies = fabric_uses(fabric, WAY_COPIES),
               pointers = fabric_uses(fabric, WAY_POINTERS);
    fabric->site.by_address = copies || pointers;
    const bool rings = fabric_uses(fabric, WAY_SHARED) || fabric_uses(fabric, WAY_STAGED);
    fabric->site.messages = !team_all(&fabric->all, !fabric->site.by_address && !rings);
    if (!fabric->site.by_address) close_cuda(fabric);
    if (!rings) rings_close(fabric);
    direct_count_peers(fabric);
}

wefft_status routes_open(struct fabric *fabric)
{
    struct runtime *runtime = fabric->device->runtime;
    struct settings settings;
    TRY(settings_read(&fabric->all, &fabric->node, &settings));
    TRY(team_agree(&fabric->all, allocate_tables(fabric)));
    fabric->site.gpus_only = fabric->network.gpus_only = team_all(&fabric->all, !runtime->info.cpu);
    if (fabric->all.size > 1) fabric->sharing = runtime->find_sharing(runtime);
    TRY(team_agree(&fabric->all, meet_neighbours(fabric)));
    if (fabric->all.size > 1) TRY(choice_of_ways(fabric, &settings));
    describe_site(fabric);
    if (settings.packet_bytes) fabric->network.packet_bytes = settings.packet_bytes;
    return WEFFT_OK;
}

void routes_close(struct fabric *fabric)
{
    peer_buffers_close(fabric);
    rings_close(fabric);
    close_cuda(fabric);
    for (int i = 0; fabric->sockets.to && i < fabric->node.size; i++)
        if (fabric->sockets.to[i] >= 0) close(fabric->sockets.to[i]);
    free((void *)fabric->site.slots);
    free(fabric->network.links);
    free(fabric->neighbours);
    free(fabric->notices);
    free(fabric->sockets.to);
    free(fabric->flights);
}

/* ---- Questions ---- */

wefft_route routes_route(const struct fabric *fabric, int rank)
{
    const enum way way = (enum way)fabric->network.links[rank].way;
    return way < WAY_SHARED    ? WEFFT_ROUTE_DIRECT
           : way == WAY_SHARED ? WEFFT_ROUTE_SHARED
                               : WEFFT_ROUTE_MPI;
}

const char *routes_way(const struct fabric *fabric, int rank)
{
    const struct link link = fabric->network.links[rank];
    const bool cpu = fabric->device->runtime->info.cpu;
    switch ((enum way)link.way) {
    case WAY_STORES:
        return cpu              ? "stores into shared memory"
               : link.other_gpu ? "stores into another GPU"
                                : "stores within one GPU";
    case WAY_COPIES: return "copy engines between GPUs";
    case WAY_SHARED: return "through the host's shared memory";
    case WAY_POINTERS: return cpu ? "straight from the buffers" : "GPU-aware, from device memory";
    case WAY_STAGED: break;
    }
    return "staged through the host";
}

wefft_machine routes_machine(const struct fabric *fabric)
{
    const bool cpu = fabric->device->runtime->info.cpu;
    wefft_machine machine = {.ranks = fabric->all.size,
                             .rank = fabric->all.rank,
                             .ranks_per_node = fabric->node.size,
                             .cpu = cpu,
                             .packet_bytes = fabric->network.packet_bytes,
                             .gpu_aware = !cpu && fabric_uses(fabric, WAY_POINTERS),
                             .peer_copies = fabric_uses(fabric, WAY_COPIES)};
    for (int i = 0; i < fabric->node.size; i++) {
        const wefft_route route = routes_route(fabric, fabric->neighbours[i].rank);
        if (i / MAX_DIRECT == fabric->node.rank / MAX_DIRECT && route > machine.route)
            machine.route = route;
    }
    return machine;
}
