#include "exchange/mpi/proof.h"

#include <stdlib.h>

#include "exchange/probe.h"
#include "exchange/trial.h"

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
static wefft_status prove_at(struct trial *trial, int distance, int count)
{
    struct fabric *fabric = trial->fabric;
    const struct peer_buffer *buffer = &trial->buffer;
    const int to = peer_by_pointers(fabric, distance), from = peer_by_pointers(fabric, -distance);
    wefft_status status = WEFFT_OK;
    double seconds = 0;
    if (to != NOBODY)
        status = probe_mark(fabric, buffer->own, (uint64_t)count,
                            test_pattern(fabric->all.rank, to, round_of(buffer, count)), count);
    TRY(team_agree(&fabric->all, status));
    TRY(trial_shift(trial, to, from, (int64_t)count * WORD_BYTES, &seconds));
    return team_agree(&fabric->all,
                      from == NOBODY ? WEFFT_OK : check_pattern(fabric, buffer, from, count));
}

/* Collective. The powers of two reach peers near and far, with few connections. */
static wefft_status prove_with_a_new_buffer(struct fabric *fabric)
{
    struct trial trial;
    wefft_status status = trial_open(fabric, (int64_t)MANY_WORDS * WORD_BYTES, &trial);
    for (int64_t distance = 1; distance < fabric->all.size; distance *= 2) {
        THEN(status, prove_at(&trial, (int)distance, FEW_WORDS));
        THEN(status, prove_at(&trial, (int)distance, MANY_WORDS));
    }
    trial_close(&trial);
    return status;
}

/* The second buffer is likely to get the address of the first. That shows an MPI which keeps its
 * registration of memory that has been freed. */
wefft_status pointers_prove(struct fabric *fabric)
{
    TRY(prove_with_a_new_buffer(fabric));
    return prove_with_a_new_buffer(fabric);
}
