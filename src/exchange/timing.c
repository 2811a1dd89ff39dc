#include "exchange/timing.h"

#include <math.h>

#include "base/clock.h"
#include "base/integer.h"
#include "exchange/probe.h"
#include "exchange/trial.h"

/* The first of the repeats may have to make a connection. A slow link gets only one more. */
enum { LEAST_REPEATS = 2, MOST_REPEATS = 4 };
static const double slow_seconds = 0.02;

/* Collective. The longest of the ranks' times. */
static wefft_status agree_on_time(const struct transport *transport, double *seconds)
{
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE, MPI_MAX, transport->all.comm));
    return WEFFT_OK;
}

/* Collective. */
static wefft_status store_chunk(struct trial *trial, int peer, double *seconds)
{
    struct transport *transport = trial->transport;
    const double start = clock_seconds();
    wefft_status status = WEFFT_OK;
    if (peer != NOBODY)
        status = probe_fill(transport,
                            trial->buffer.peer[transport_neighbour(transport, peer) % MAX_DIRECT],
                            CHUNK_BYTES);
    *seconds = clock_seconds() - start;
    return communicator_agree(&transport->all, status);
}

/* Collective. The least time in which this rank sends to one peer and receives from another; either
 * may be NOBODY. A link of direct stores takes a whole chunk. */
static wefft_status time_own_shift(struct trial *trial, int to, int from, int64_t bytes,
                                   double *least)
{
    const struct transport *transport = trial->transport;
    const bool stores = to != NOBODY && trial->network->links[to].method == METHOD_STORES;
    const bool any_stores = !communicator_all(&transport->all, !stores);
    double slowest = 0;
    *least = INFINITY;
    for (int i = 0; i < MOST_REPEATS && (i < LEAST_REPEATS || slowest < slow_seconds); i++) {
        double seconds[2] = {0};
        TRY(trial_shift(trial, stores ? NOBODY : to, stores ? NOBODY : from, bytes,
                        &seconds[false]));
        if (any_stores) TRY(store_chunk(trial, stores ? to : NOBODY, &seconds[true]));
        slowest = *least = fmin(*least, seconds[stores]);
        TRY(agree_on_time(transport, &slowest));
    }
    return WEFFT_OK;
}

wefft_status timing_shift(struct trial *trial, int to, int from, int64_t bytes, double *seconds)
{
    TRY(time_own_shift(trial, to, from, bytes, seconds));
    if (to == NOBODY && from == NOBODY) *seconds = 0;
    return agree_on_time(trial->transport, seconds);
}

/* ---- Within a node ---- */

/* Nothing that goes through the host can beat the 16 lanes of PCIe 5, but NVLink does. */
static const double unbeatable_rate = 64e9;
static const double seconds_for_a_method = 0.15;

/* Ranks that share a GPU have nothing faster than their stores. */
static bool is_candidate(const struct transport *transport, int neighbour, enum method method)
{
    if (neighbour >= transport->node.size) return false;
    if (method != METHOD_STORES) return transport_takes(transport, neighbour, method);
    return transport_is_direct_peer(transport, neighbour) &&
           transport_link(transport, neighbour)->other_gpu;
}

static void record(struct transport *transport, int neighbour)
{
    struct neighbour *known = &transport->neighbours[neighbour];
    const double seconds = known->latest;
    if (seconds == 0 || (known->seconds > 0 && !timing_wins(seconds, known->seconds))) return;
    if (known->seconds > 0 && known->fastest < METHOD_SHARED)
        transport_note_obstacle(transport, neighbour, "their peer access was slower in a trial");
    known->fastest = (enum method)transport_link(transport, neighbour)->method;
    known->seconds = seconds;
}

/* Collective. In round r, each rank meets the one whose place in the node adds up with its own to
 * r. So all pairs of a round share the buses, as they do in an exchange. */
static wefft_status time_round(struct trial *trial, enum method method, int round)
{
    struct transport *transport = trial->transport;
    const struct communicator *node = &transport->node;
    const int partner = (round + node->size - node->rank) % node->size;
    const bool takes_part = round < node->size && is_candidate(transport, partner, method);
    double seconds = 0;
    if (communicator_all(&transport->all, !takes_part)) return WEFFT_OK;
    const int peer = takes_part ? transport->neighbours[partner].rank : NOBODY;
    TRY(time_own_shift(trial, peer, peer, CHUNK_BYTES, &seconds));

    /* Both ends must decide alike. */
    const int64_t own = 1 + (int64_t)(1e9 * seconds);
    TRY(transport_announce(transport, (struct notice){.value = own}));
    if (takes_part)
        transport->neighbours[partner].latest =
            1e-9 * (double)max64(own, transport->notices[partner].value);
    return WEFFT_OK;
}

/* Collective. */
static wefft_status time_rounds(struct trial *trial, enum method method)
{
    const struct transport *transport = trial->transport;
    const double start = clock_seconds();
    double spent = 0;
    int rounds = transport->node.size;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &rounds, 1, MPI_INT, MPI_MAX, transport->all.comm));
    for (int round = 0; round < rounds && spent < seconds_for_a_method; round++) {
        TRY(time_round(trial, method, round));
        spent = clock_seconds() - start;
        TRY(agree_on_time(transport, &spent));
    }
    return WEFFT_OK;
}

wefft_status timing_in_node(struct transport *transport, enum method method)
{
    struct trial trial;
    bool takes_part = false;
    for (int i = 0; i < transport->node.size; i++) {
        takes_part |= is_candidate(transport, i, method);
        transport->neighbours[i].latest = 0;
    }
    if (communicator_all(&transport->all, !takes_part)) return WEFFT_OK;
    wefft_status status = trial_open(transport, takes_part ? CHUNK_BYTES : 0, &trial);
    THEN(status, time_rounds(&trial, method));
    trial_close(&trial);
    for (int i = 0; i < transport->node.size && status == WEFFT_OK; i++) {
        if (!is_candidate(transport, i, method)) continue;
        record(transport, i);
        if (transport->neighbours[i].seconds * unbeatable_rate > CHUNK_BYTES)
            transport_link(transport, i)->method = METHOD_STAGED;
    }
    return status;
}

void timing_keep_fastest(struct transport *transport)
{
    for (int i = 0; i < transport->node.size; i++)
        if (transport->neighbours[i].seconds > 0)
            transport_link(transport, i)->method = (uint8_t)transport->neighbours[i].fastest;
}

/* ---- Between nodes ---- */

/* MPI shakes hands before a large message. Over TCP that handshake queues behind the data that
 * flows the other way, so the two directions take turns. Open MPI sends these without one. */
enum { SMALL_PACKET_BYTES = 60 << 10 };

/* So short a trial may not meet the handshake's delay. On a slow network, where packets cost
 * little, large messages must therefore win by far. */
static bool prefers_small(double small_seconds, double large_seconds)
{
    const double slow_rate = 2e9, far = 1.5;
    return small_seconds <= large_seconds * (CHUNK_BYTES < slow_rate * large_seconds ? far : 1);
}

/* Collective. */
static wefft_status time_packets(struct trial *trial, int peer, int64_t bytes, double *seconds)
{
    trial->transport->network.packet_bytes = bytes;
    return timing_shift(trial, peer, peer, CHUNK_BYTES, seconds);
}

/* Rank 0 and the first rank on another node stand for all. */
wefft_status timing_between_nodes(struct transport *transport, int64_t packet_bytes,
                                  double *seconds)
{
    struct network *network = &transport->network;
    struct trial trial;
    double small = INFINITY;
    int far = 0;
    while (!network->links[far].off_node)
        far++;
    TRY_MPI(MPI_Bcast(&far, 1, MPI_INT, 0, transport->all.comm));
    const int peer = network->rank == 0 ? far : network->rank == far ? 0 : NOBODY;

    wefft_status status = trial_open(transport, peer == NOBODY ? 0 : CHUNK_BYTES, &trial);
    if (!packet_bytes) THEN(status, time_packets(&trial, peer, SMALL_PACKET_BYTES, &small));
    THEN(status,
         time_packets(&trial, peer, packet_bytes ? packet_bytes : GPU_CHUNK_BYTES, seconds));
    trial_close(&trial);
    if (status == WEFFT_OK && prefers_small(small, *seconds)) {
        network->packet_bytes = SMALL_PACKET_BYTES;
        *seconds = small;
    }
    return status;
}
