#include "exchange/rates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/integer.h"
#include "base/text.h"
#include "device/cache.h"
#include "exchange/timing.h"

/* Whether data can reach the peer while the device does other work. A direct store cannot, as the
 * pass makes it; and between the CPUs of one node, the same cores do all the copying. */
static bool can_overlap(const struct transport *transport, int peer)
{
    const struct link link = transport->overlapping.links[peer];
    return link.off_node || (transport->network.gpus_only && link.method != METHOD_STORES);
}

/* Collective. The distance in rank at which to measure: that from rank 0 to another node, or else
 * to another GPU. It is 0 if there is neither. */
static wefft_status find_distance(const struct transport *transport, int *distance)
{
    const bool one_node = transport->node.size == transport->all.size;
    *distance = 0;
    for (int peer = transport->all.size - 1; peer > 0 && transport->all.rank == 0; peer--)
        if (one_node ? can_overlap(transport, peer) : transport->network.links[peer].off_node)
            *distance = peer;
    TRY_MPI(MPI_Bcast(distance, 1, MPI_INT, 0, transport->all.comm));
    return WEFFT_OK;
}

/* Collective. All ranks send at once, as in an exchange. There, several messages share one wait.
 * Between nodes, the distance is the number of ranks that share the network, and many send less. */
static wefft_status measure(struct transport *transport, int distance, struct rates *rates)
{
    enum { NODE_BYTES = 32 << 20 };
    const int ranks = transport->all.size, rank = transport->all.rank;
    int peers[2] = {(rank + distance) % ranks, (rank + ranks - distance) % ranks};
    const int64_t bytes = min64(CHUNK_BYTES, NODE_BYTES / distance);
    double small = 0, large = 0;
    struct trial trial;
    for (int i = 0; i < 2; i++)
        if (!can_overlap(transport, peers[i])) peers[i] = NOBODY;
    wefft_status status = trial_open(transport, bytes, &trial);
    trial.network = &transport->overlapping;
    THEN(status, timing_shift(&trial, peers[0], peers[1], sizeof(double), &small));
    THEN(status, timing_shift(&trial, peers[0], peers[1], bytes, &large));
    trial_close(&trial);
    TRY(status);
    rates->link = (double)bytes / large;
    rates->latency = small / RING_CHUNKS;
    return WEFFT_OK;
}

/* The rate of a copy on this core. A CPU rank's core also runs the network's protocol, so its speed
 * decides whether a link leaves it any time for passes. The copy is larger than a cache, and goes
 * in slices so short that some run without interruption. */
static wefft_status measure_core(double *rate)
{
    const size_t bytes = 64 << 20, slice = 4 << 20;
    char *volatile array = malloc(2 * bytes); /* volatile, or the unused copies would be dropped */
    if (!array) return OUT_OF_HOST_MEMORY();
    memset(array, 1, 2 * bytes);
    *rate = 0;
    for (size_t first = 0; first < bytes; first += slice) {
        const double start = clock_seconds();
        memcpy(array + bytes + first, array + first, slice);
        *rate = fmax(*rate, 2 * (double)slice / (clock_seconds() - start));
    }
    free(array);
    return WEFFT_OK;
}

static bool is_near(double a, double b, double factor)
{
    return a < factor * b && b < factor * a;
}

/* Collective. Noise only ever slows a trial down. So this repeats it a few times and gives the best
 * rates, unless they come near the `known` ones. Only rank 0 may know any; the others pass NULL. */
static wefft_status find_change(struct transport *transport, int distance,
                                const struct rates *known, struct rates *best, bool *changed)
{
    enum { MOST_TRIALS = 3 };
    *best = (struct rates){.latency = INFINITY};
    *changed = true;
    for (int i = 0; i < MOST_TRIALS && *changed; i++) {
        struct rates measured = {0};
        TRY(measure(transport, distance, &measured));
        best->link = fmax(best->link, measured.link);
        best->latency = fmin(best->latency, measured.latency);
        const bool near = known && is_near(known->link, best->link, 3) &&
                          is_near(known->latency, best->latency, 4);
        *changed = communicator_all(&transport->all, !near);
    }
    return WEFFT_OK;
}

/* Collective. Replaces rank 0's rates, and its entry in the cache, unless they are `known` and the
 * link still has them. */
static wefft_status update(struct transport *transport, int distance, struct cache_entry *entry,
                           bool known, struct rates *rates)
{
    struct rates measured;
    bool changed = false;
    TRY(find_change(transport, distance, known ? rates : NULL, &measured, &changed));
    if (!changed) return WEFFT_OK;
    const bool first = transport->all.rank == 0, on_core = first && !transport->network.gpus_only;
    measured.device = rates->device;
    TRY(communicator_agree(&transport->all, on_core ? measure_core(&measured.device) : WEFFT_OK));
    if (first) cache_lock(entry);
    if (entry->writable) {
        *rates = measured;
        cache_write(entry, &(struct binary){(unsigned char *)rates, sizeof *rates},
                    transport->device->cache_bytes);
    }
    cache_unlock(entry);
    return WEFFT_OK;
}

static bool is_writable(struct cache_entry *entry)
{
    cache_lock(entry);
    cache_unlock(entry);
    return entry->writable;
}

/* Another number of parts may round differently, and results must not depend on the noise of a
 * timing. So the rates that rank 0's cache has for such a job stand until they are far off. Without
 * a cache, nothing is measured, and typical rates are taken. */
wefft_status rates_find(struct transport *transport)
{
    int distance = 0;
    if (transport->all.size > 1) TRY(find_distance(transport, &distance));
    if (distance == 0) return WEFFT_OK;

    const bool first = transport->all.rank == 0;
    const struct link link = transport->overlapping.links[distance];
    const int64_t job[] = {transport->all.size, transport->node.size, link.method, link.off_node};
    struct rates rates = rates_typical(!transport->network.gpus_only, link);
    struct cache_entry entry;
    cache_open(hash_bytes(transport->device->runtime->info.identity, job, sizeof job), &entry);
    const bool known = first && cache_read_record(&entry, &rates, sizeof rates);
    if (communicator_all(&transport->all, !first || known || is_writable(&entry)))
        TRY(update(transport, distance, &entry, known, &rates));

    const bool both = link.off_node && distance > 1 && can_overlap(transport, 1);
    rates.near = both ? rates_typical(false, transport->overlapping.links[1]).link : 0;
    TRY_MPI(MPI_Bcast(&rates, sizeof rates, MPI_BYTE, 0, transport->all.comm));
    transport->rank_context.rates = rates;
    return WEFFT_OK;
}
