#include "exchange/routes.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "exchange/choice.h"
#include "exchange/direct/flags.h"
#include "exchange/direct/proof.h"
#include "exchange/nccl/method.h"
#include "exchange/peer_buffers.h"
#include "exchange/rates.h"
#include "exchange/revocation.h"
#include "exchange/rings.h"

static wefft_status allocate_tables(struct transport *transport)
{
    const size_t count = (size_t)transport->node.size;
    const int rank = transport->all.rank, ranks = transport->all.size;
    transport->rank_context =
        (struct rank_context){rank, ranks, .slots = calloc((size_t)ranks, sizeof(uint8_t)),
                              .network = &transport->network, &transport->overlapping};
    transport->network = (struct network){rank, ranks, transport->node.size,
                                          calloc((size_t)ranks, sizeof(struct link)),
                                          .packet_bytes = GPU_CHUNK_BYTES};
    transport->rank_context.near_slots = calloc((size_t)ranks, sizeof(uint8_t));
    transport->overlapping.links = calloc((size_t)ranks, sizeof(struct link));
    transport->neighbours = calloc(count, sizeof *transport->neighbours);
    transport->notices = calloc(count, sizeof *transport->notices);
    transport->sockets.to = calloc(count, sizeof *transport->sockets.to);
    for (size_t i = 0; transport->sockets.to && i < count; i++)
        transport->sockets.to[i] = -1;
    if (transport->rank_context.slots && transport->network.links && transport->neighbours &&
        transport->notices && transport->sockets.to && transport->rank_context.near_slots &&
        transport->overlapping.links)
        return revocation_create(transport);
    return OUT_OF_HOST_MEMORY();
}

/* Collective over the node. Every pair starts out staged. */
static wefft_status meet_neighbours(struct transport *transport)
{
    for (int rank = 0; rank < transport->all.size; rank++)
        transport->network.links[rank] = (struct link){METHOD_STAGED, .off_node = true};
    TRY(transport_announce(transport, (struct notice){.value = transport->all.rank}));
    for (int i = 0; i < transport->node.size; i++) {
        transport->neighbours[i].rank = (int)transport->notices[i].value;
        *transport_link(transport, i) =
            (struct link){.method = i == transport->node.rank ? METHOD_STORES : METHOD_STAGED};
    }
    return WEFFT_OK;
}

/* A CUDA context takes much device memory, so one that no method needs is closed. */
static void close_cuda(struct transport *transport)
{
    if (transport->cuda) transport->cuda->close(transport->cuda);
    transport->cuda = NULL;
}

/* Collective. Also closes what was opened for methods that no pair has kept. */
static void describe_rank_context(struct transport *transport)
{
    uint8_t *slots = (uint8_t *)transport->rank_context.slots;
    for (int i = 0; i < transport->node.size; i++)
        if (transport_link(transport, i)->method == METHOD_STORES)
            slots[transport->neighbours[i].rank] = (uint8_t)(1 + i % MAX_DIRECT);
    transport->rank_context.by_address = transport_needs_addresses(transport);
    const bool rings =
        transport_uses(transport, METHOD_SHARED) || transport_uses(transport, METHOD_STAGED);
    transport->rank_context.messages =
        !communicator_all(&transport->all, !transport->rank_context.by_address && !rings);
    if (!transport->rank_context.by_address && !transport->nccl_queue) close_cuda(transport);
    if (!rings) rings_close(transport);
    direct_count_peers(transport);
}

/* Collective. */
static wefft_status prepare_for_overlap(struct transport *transport)
{
    struct runtime *runtime = transport->device->runtime;
    struct rank_context *context = &transport->rank_context;
    uint8_t *near = (uint8_t *)context->near_slots;
    const bool copies =
        network_for_overlap(&transport->network, context->slots, &transport->overlapping, near);
    bool stores = false;
    for (int rank = 0; rank < context->ranks; rank++)
        stores |= near[rank] && rank != context->rank;
    transport->node_stores_nearby = !communicator_all(&transport->node, !stores);
    if (communicator_all(&transport->all, !copies)) {
        free(near);
        context->near_slots = NULL;
    }
    return communicator_agree(
        &transport->all, copies ? runtime->create_queue(runtime, &transport->copies) : WEFFT_OK);
}

static wefft_status check_needs_no_host(const struct transport *transport)
{
    for (int rank = 0; rank < transport->all.size; rank++) {
        const enum method method = (enum method)transport->network.links[rank].method;
        if (method != METHOD_STORES && method != METHOD_NCCL)
            return FAIL(WEFFT_UNSUPPORTED, "its way to rank %d is \"%s\"", rank,
                        routes_method(transport, rank));
    }
    if (transport->device->runtime->enqueue_flags) return WEFFT_OK;
    return FAIL(WEFFT_UNSUPPORTED, "its runtime cannot wait for other ranks");
}

/* Collective. If the queues cannot wait for each other, the hosts do. */
static wefft_status order_on_queues(struct transport *transport)
{
    const struct communicator *all = &transport->all;
    wefft_status status = communicator_agree(all, check_needs_no_host(transport));
    THEN(status, flags_open(transport));
    if (!transport->nccl_queue) THEN(status, communicator_agree(all, revocation_watch(transport)));
    transport->on_queue = status == WEFFT_OK;
    if (status == WEFFT_OK || status == WEFFT_MPI_ERROR) return status;
    text_append(transport->why_waits, sizeof transport->why_waits, "%s", error_text());
    if (!transport->nccl_queue) revocation_stop_watching(transport);
    flags_close(transport);
    return WEFFT_OK;
}

wefft_status routes_open(struct transport *transport)
{
    struct runtime *runtime = transport->device->runtime;
    struct settings settings;
    TRY(settings_read(&transport->all, &transport->node, &settings));
    TRY(communicator_agree(&transport->all, allocate_tables(transport)));
    transport->rank_context.gpus_only = transport->network.gpus_only =
        communicator_all(&transport->all, !runtime->info.cpu);
    if (transport->all.size > 1) transport->sharing = runtime->find_sharing(runtime);
    TRY(communicator_agree(&transport->all, meet_neighbours(transport)));
    if (transport->all.size > 1) TRY(choice_of_methods(transport, &settings));
    describe_rank_context(transport);
    if (settings.packet_bytes) transport->network.packet_bytes = settings.packet_bytes;
    TRY(prepare_for_overlap(transport));
    TRY(rates_find(transport));
    return transport->all.size > 1 ? order_on_queues(transport) : WEFFT_OK;
}

void routes_close(struct transport *transport)
{
    peer_buffers_close(transport);
    revocation_stop_watching(transport);
    nccl_method_close(transport);
    flags_close(transport);
    free(transport->revocation);
    rings_close(transport);
    close_cuda(transport);
    for (int i = 0; transport->sockets.to && i < transport->node.size; i++)
        if (transport->sockets.to[i] >= 0) close(transport->sockets.to[i]);
    free((void *)transport->rank_context.slots);
    if (transport->copies)
        transport->device->runtime->free_queue(transport->device->runtime, transport->copies);
    free((void *)transport->rank_context.near_slots);
    free(transport->overlapping.links);
    free(transport->network.links);
    free(transport->neighbours);
    free(transport->notices);
    free(transport->sockets.to);
    free(transport->requests);
}

/* ---- Questions ---- */

wefft_route routes_route(const struct transport *transport, int rank)
{
    const enum method method = (enum method)transport->network.links[rank].method;
    return method < METHOD_SHARED    ? WEFFT_ROUTE_DIRECT
           : method == METHOD_SHARED ? WEFFT_ROUTE_SHARED
                                     : WEFFT_ROUTE_MPI;
}

const char *routes_method(const struct transport *transport, int rank)
{
    const struct link link = transport->network.links[rank];
    const bool cpu = transport->device->runtime->info.cpu;
    switch ((enum method)link.method) {
    case METHOD_STORES:
        return cpu              ? "stores into shared memory"
               : link.other_gpu ? "stores into another GPU"
                                : "stores within one GPU";
    case METHOD_COPIES: return "copy engines between GPUs";
    case METHOD_SHARED: return "through the host's shared memory";
    case METHOD_NCCL: return "NCCL, from device memory";
    case METHOD_POINTERS:
        return cpu ? "straight from the buffers" : "GPU-aware, from device memory";
    case METHOD_STAGED: break;
    }
    return "staged through the host";
}

wefft_machine routes_machine(const struct transport *transport)
{
    const struct device_limits *limits = &transport->device->limits;
    const bool cpu = limits->cpu;
    wefft_machine machine = {.ranks = transport->all.size,
                             .rank = transport->all.rank,
                             .ranks_per_node = transport->node.size,
                             .cpu = cpu,
                             .packet_bytes = transport->network.packet_bytes,
                             .gpu_aware = !cpu && (transport_uses(transport, METHOD_POINTERS) ||
                                                   transport_uses(transport, METHOD_NCCL)),
                             .peer_copies = transport_uses(transport, METHOD_COPIES),
                             .one_gpu = !cpu && transport->node_stores_nearby && !transport->copies,
                             .no_pairs = !cpu && !limits->has_pairs,
                             .local_bytes = limits->local_bytes,
                             .max_items = limits->max_items,
                             .wavefront = limits->wavefront,
                             .vector_bytes = cpu ? limits->vector_bytes : 0};
    const struct rates *rates = &transport->rank_context.rates;
    if (transport->node.size < transport->all.size)
        machine.network_rate = rates->link * transport->node.size;
    else
        machine.node_rate = rates->link;
    machine.latency = rates->latency;
    if (cpu) machine.device_rate = rates->device;
    for (int i = 0; i < transport->node.size; i++) {
        const wefft_route route = routes_route(transport, transport->neighbours[i].rank);
        if (i / MAX_DIRECT == transport->node.rank / MAX_DIRECT && route > machine.route)
            machine.route = route;
    }
    return machine;
}
