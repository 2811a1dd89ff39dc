#include "exchange/mpi/trial.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "exchange/peer_buffers.h"
#include "exchange/pipeline.h"
#include "exchange/probe.h"

enum { NOBODY = -1 };

/* Receives at the start of the buffer, and sends what lies behind that. The queue must be idle.
 * This rank plays its part whatever `status` holds. */
static void shift(const struct fabric *fabric, const struct peer_buffer *buffer,
                  const struct traffic *traffic, wefft_status *status)
{
    struct event *const none[1] = {NULL};
    const struct place place = {.memory = buffer->own};
    pipeline_run(fabric,
                 &(struct shipment){traffic, place, place, buffer->address, buffer->address, none},
                 status);
}

static wefft_status plan_shift(const struct fabric *fabric, int to, int from, int64_t bytes,
                               struct traffic *traffic)
{
    struct send send = {to, bytes, bytes, 0, bytes};
    struct receive receive = {from, 0, bytes};
    const struct transport transport = {.sends = {&send, to != NOBODY, 1},
                                        .receives = {&receive, from != NOBODY, 1}};
    return traffic_plan(&fabric->network, &transport, traffic);
}

/* ---- The proof ---- */

/* An MPI has one protocol for short messages, and another for long ones. */
enum { FEW_WORDS = 2, MANY_WORDS = 16 << 10, WORD_BYTES = sizeof(uint64_t) };

static int peer_by_pointers(const struct fabric *fabric, int distance)
{
    const int peer =
        (int)(((int64_t)fabric->all.rank + fabric->all.size + distance) % fabric->all.size);
    return fabric->network.links[peer].way == WAY_POINTERS ? peer : NOBODY;
}

static int round_of(const struct peer_buffer *buffer, int count)
{
    return count + (int)(buffer->number % 2);
}

static wefft_status check_pattern(struct fabric *fabric, const struct peer_buffer *buffer, int from,
                                  int count)
{
    uint64_t *words = calloc((size_t)count, sizeof *words);
    if (!words) return OUT_OF_HOST_MEMORY();
    wefft_status status = probe_fetch(fabric, buffer->own, words, count);
    for (int i = 0; i < count && status == WEFFT_OK; i++)
        if (words[i] != test_pattern(from, fabric->all.rank, round_of(buffer, count)) + (uint64_t)i)
            status = FAIL(WEFFT_UNSUPPORTED, "a test pattern from rank %d arrived damaged", from);
    free(words);
    return status;
}

/* Collective. */
static wefft_status prove_at(struct fabric *fabric, const struct peer_buffer *buffer, int distance,
                             int count)
{
    const int to = peer_by_pointers(fabric, distance), from = peer_by_pointers(fabric, -distance);
    struct traffic traffic = {0};
    wefft_status status = plan_shift(fabric, to, from, (int64_t)count * WORD_BYTES, &traffic);
    if (to != NOBODY)
        THEN(status,
             probe_mark(fabric, buffer->own, (uint64_t)count,
                        test_pattern(fabric->all.rank, to, round_of(buffer, count)), count));
    status = team_agree(&fabric->all, status);
    if (status == WEFFT_OK) {
        shift(fabric, buffer, &traffic, &status);
        if (from != NOBODY) THEN(status, check_pattern(fabric, buffer, from, count));
        status = team_agree(&fabric->all, status);
    }
    traffic_free(&traffic);
    return status;
}

/* Collective. The powers of two reach peers near and far, with few connections. */
static wefft_status prove_with_a_new_buffer(struct fabric *fabric)
{
    struct peer_buffer buffer = {0};
    wefft_status status = peer_buffer_create(fabric, (int64_t)2 * MANY_WORDS * WORD_BYTES, &buffer);
    for (int64_t distance = 1; distance < fabric->all.size; distance *= 2) {
        THEN(status, prove_at(fabric, &buffer, (int)distance, FEW_WORDS));
        THEN(status, prove_at(fabric, &buffer, (int)distance, MANY_WORDS));
    }
    peer_buffer_destroy(fabric, buffer.number);
    return status;
}

/* The second buffer is likely to get the address of the first. That shows an MPI which keeps its
 * registration of memory that has been freed. */
wefft_status trial_prove_pointers(struct fabric *fabric)
{
    TRY(prove_with_a_new_buffer(fabric));
    return prove_with_a_new_buffer(fabric);
}

/* ---- Packets ---- */

/* MPI shakes hands before a large message. Over TCP that handshake queues behind the data that
 * flows the other way, so the two directions take turns. Open MPI sends these without one. */
enum { SMALL_PACKET_BYTES = 60 << 10 };

enum { SMALL, LARGE, MOST_ROUNDS = 4 };

/* Collective. The least time in which two ranks swap a chunk, in packets of each size. A slow
 * network gets only two rounds, of which the first may have to make the connection. */
static wefft_status time_swaps(struct fabric *fabric, const struct peer_buffer *buffer,
                               const struct traffic traffic[2], double least[2])
{
    const double patience = 0.02;
    for (int round = 0; round < MOST_ROUNDS && (round < 2 || least[SMALL] < patience); round++) {
        wefft_status status = WEFFT_OK;
        double seconds[2];
        for (int size = SMALL; size <= LARGE; size++) {
            const double start = clock_seconds();
            shift(fabric, buffer, &traffic[size], &status);
            seconds[size] = clock_seconds() - start;
        }
        TRY(team_agree(&fabric->all, status));
        TRY_MPI(MPI_Bcast(seconds, 2, MPI_DOUBLE, 0, fabric->all.comm));
        for (int size = SMALL; size <= LARGE; size++)
            least[size] = fmin(least[size], seconds[size]);
    }
    return WEFFT_OK;
}

/* So short a trial may not meet the handshake's delay. On a slow network, where packets cost
 * little, large messages must therefore win by far. */
static bool prefers_small(const double seconds[2])
{
    const double slow_rate = 2e9, far = 1.5;
    return seconds[SMALL] <= seconds[LARGE] * (CHUNK_BYTES < slow_rate * seconds[LARGE] ? far : 1);
}

/* Rank 0 and the first rank on another node stand for all. */
wefft_status trial_choose_packets(struct fabric *fabric)
{
    static const int64_t sizes[2] = {[SMALL] = SMALL_PACKET_BYTES, [LARGE] = GPU_CHUNK_BYTES};
    struct network *network = &fabric->network;
    struct traffic traffic[2] = {0};
    struct peer_buffer buffer = {0};
    double least[2] = {INFINITY, INFINITY};
    int far = 0;
    while (!network->links[far].off_node)
        far++;
    TRY_MPI(MPI_Bcast(&far, 1, MPI_INT, 0, fabric->all.comm));
    const int peer = network->rank == 0 ? far : network->rank == far ? 0 : NOBODY;

    wefft_status status = WEFFT_OK;
    for (int size = SMALL; size <= LARGE; size++) {
        network->packet_bytes = sizes[size];
        THEN(status, plan_shift(fabric, peer, peer, CHUNK_BYTES, &traffic[size]));
    }
    status = team_agree(&fabric->all, status);
    THEN(status, peer_buffer_create(fabric, peer == NOBODY ? 0 : 2 * CHUNK_BYTES, &buffer));
    THEN(status,
         team_agree(&fabric->all, fabric->device->runtime->finish(fabric->device->runtime)));
    THEN(status, time_swaps(fabric, &buffer, traffic, least));
    network->packet_bytes = sizes[prefers_small(least) ? SMALL : LARGE];
    peer_buffer_destroy(fabric, buffer.number);
    traffic_free(&traffic[SMALL]);
    traffic_free(&traffic[LARGE]);
    return status;
}
