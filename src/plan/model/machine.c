#include "plan/model/machine.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static wefft_status check_rate(const char *field, double *rate, double standard)
{
    if (!isfinite(*rate) || *rate < 0) return FAIL(WEFFT_INVALID, "%s is %g", field, *rate);
    if (*rate == 0) *rate = standard;
    return WEFFT_OK;
}

static wefft_status check_limit(const char *field, int64_t *limit, int64_t least, int64_t standard)
{
    if (*limit == 0) *limit = standard;
    if (*limit >= least) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "%s is %" PRId64 "; it must be at least %" PRId64, field, *limit,
                least);
}

static wefft_status check_machine(wefft_machine *machine)
{
    enum { MOST_RANKS = 1 << 20 };
    if (machine->ranks == 0) machine->ranks = 1;
    if (machine->ranks_per_node == 0) machine->ranks_per_node = 1;
    if (machine->ranks < 0 || machine->ranks > MOST_RANKS)
        return FAIL(WEFFT_INVALID, "ranks is %d; it must be from 1 to %d", machine->ranks,
                    MOST_RANKS);
    if (machine->rank < 0 || machine->rank >= machine->ranks)
        return FAIL(WEFFT_INVALID, "rank is %d, but there are %d ranks", machine->rank,
                    machine->ranks);
    if (machine->ranks_per_node < 0)
        return FAIL(WEFFT_INVALID, "ranks_per_node is %d", machine->ranks_per_node);
    if ((unsigned)machine->route > WEFFT_ROUTE_MPI)
        return FAIL(WEFFT_INVALID, "route is %d, which is not a wefft_route", (int)machine->route);
    TRY(check_limit("packet_bytes", &machine->packet_bytes, LEAST_PACKET_BYTES, GPU_CHUNK_BYTES));
    if (memcmp(machine->unused, (wefft_machine){0}.unused, sizeof machine->unused) != 0)
        return FAIL(WEFFT_UNSUPPORTED, "machine sets a field that this release does not know");
    const bool staged = machine->route == WEFFT_ROUTE_SHARED ||
                        (machine->route == WEFFT_ROUTE_MPI && !machine->gpu_aware);
    const struct link in_node = {.method = staged ? METHOD_STAGED : METHOD_COPIES};
    const struct rates near = rates_typical(machine->cpu, in_node),
                       far = rates_typical(machine->cpu, (struct link){.off_node = true});
    TRY(check_rate("device_rate", &machine->device_rate, near.device));
    TRY(check_rate("node_rate", &machine->node_rate, near.link));
    TRY(check_rate("network_rate", &machine->network_rate, far.link * machine->ranks_per_node));
    return check_rate("latency", &machine->latency, near.latency);
}

wefft_status machine_tuning(const struct machine *machine, wefft_precision precision,
                            struct tuning *tuning)
{
    const wefft_machine *given = &machine->given;
    struct device_limits limits = {given->cpu,       !given->no_pairs, given->local_bytes,
                                   given->max_items, given->wavefront, given->vector_bytes};
    TRY(check_limit("local_bytes", &limits.local_bytes, LEAST_LOCAL_BYTES, INT64_MAX));
    TRY(check_limit("max_items", &limits.max_items, 1, INT64_MAX));
    TRY(check_limit("vector_bytes", &limits.vector_bytes, 1, WIDEST_VECTOR));
    if (limits.wavefront != 0 && limits.wavefront != 32 && limits.wavefront != 64)
        return FAIL(WEFFT_INVALID, "wavefront is %" PRId64 "; it must be 32 or 64",
                    limits.wavefront);
    return tuning_for_device(&limits, precision, tuning);
}

static struct link link_to(const wefft_machine *machine, int peer)
{
    const int per_node = machine->ranks_per_node;
    struct link link = {machine->gpu_aware || machine->cpu ? METHOD_POINTERS : METHOD_STAGED,
                        .off_node = peer / per_node != machine->rank / per_node};
    const bool one_kernel = peer % per_node / MAX_DIRECT == machine->rank % per_node / MAX_DIRECT;
    if (peer == machine->rank)
        link.method = METHOD_STORES;
    else if (!link.off_node && machine->route == WEFFT_ROUTE_DIRECT && one_kernel)
        link.method = machine->peer_copies ? METHOD_COPIES : METHOD_STORES;
    else if (!link.off_node && machine->route != WEFFT_ROUTE_MPI)
        link.method = METHOD_SHARED;
    link.other_gpu = peer != machine->rank && !link.off_node && !machine->cpu && !machine->one_gpu;
    return link;
}

/* As a context would measure them. */
static struct rates rates_of(const wefft_machine *given)
{
    const bool stores = given->route == WEFFT_ROUTE_DIRECT && given->one_gpu && !given->peer_copies;
    const double link = given->ranks > given->ranks_per_node
                            ? given->network_rate / given->ranks_per_node
                        : given->cpu || stores ? 0
                                               : given->node_rate;
    const bool both =
        given->ranks > given->ranks_per_node && given->ranks_per_node > 1 && !given->cpu && !stores;
    return (struct rates){given->device_rate, link, both ? given->node_rate : 0, given->latency};
}

wefft_status machine_open(const wefft_machine *given, struct machine *machine)
{
    *machine = (struct machine){.given = *given};
    TRY(check_machine(&machine->given));
    given = &machine->given;
    const int per_node = given->ranks_per_node, first = given->rank / per_node * per_node;
    uint8_t *slots = calloc((size_t)given->ranks, sizeof *slots);
    struct link *links = calloc((size_t)given->ranks, sizeof *links);
    uint8_t *near = calloc((size_t)given->ranks, sizeof *near);
    struct link *by_copies = calloc((size_t)given->ranks, sizeof *by_copies);
    machine->context = (struct rank_context){
        given->rank,     given->ranks,      .slots = slots,        near,
        rates_of(given), &machine->network, &machine->overlapping, .gpus_only = !given->cpu};
    machine->network = (struct network){
        given->rank, given->ranks,        (int)min64(per_node, given->ranks - first),
        links,       given->packet_bytes, .gpus_only = !given->cpu};
    machine->overlapping.links = by_copies;
    if (!slots || !links || !near || !by_copies) return OUT_OF_HOST_MEMORY();
    for (int peer = 0; peer < given->ranks; peer++) {
        links[peer] = link_to(given, peer);
        const enum method method = (enum method)links[peer].method;
        if (method == METHOD_STORES) slots[peer] = (uint8_t)(1 + peer % per_node % MAX_DIRECT);
        machine->context.messages |= method != METHOD_STORES;
        machine->context.by_address |= method == METHOD_COPIES || method == METHOD_POINTERS;
    }
    if (!network_for_overlap(&machine->network, slots, &machine->overlapping, near)) {
        free(near);
        machine->context.near_slots = NULL;
    }
    return WEFFT_OK;
}

void machine_close(struct machine *machine)
{
    free((void *)machine->context.slots);
    free((void *)machine->context.near_slots);
    free(machine->network.links);
    free(machine->overlapping.links);
}

struct timeline machine_timeline(const struct machine *machine)
{
    const wefft_machine *given = &machine->given;
    const double off_node = given->network_rate / machine->network.node_ranks;
    return (struct timeline){&machine->context,
                             given->device_rate,
                             {given->node_rate, off_node},
                             .latency = given->latency};
}

wefft_status machine_schedule(struct machine *machine, struct kernel_config config,
                              const struct spec *spec, struct schedule schedules[MOST_TASKS])
{
    struct machine first = {.given = machine->given};
    const struct poll poll = {.peer = machine->given.rank ? &first.context : NULL};
    first.given.rank = 0;
    memset(schedules, 0, MOST_TASKS * sizeof *schedules);
    wefft_status status = machine_open(&first.given, &first);
    first.context.config = machine->context.config = config;
    first.context.longest_convolved = tile_longest_convolved(&config);
    machine->context.longest_convolved = first.context.longest_convolved;
    THEN(status, limit_schedule_all(spec, &machine->context, poll, schedules));
    machine_close(&first);
    return status;
}
