#include "exchange/proof.h"

#include <stdlib.h>

#include "exchange/probe.h"
#include "exchange/trial.h"

/* An MPI has one protocol for short messages, and another for long ones. */
enum { FEW_WORDS = 2, MANY_WORDS = 16 << 10, WORD_BYTES = sizeof(uint64_t) };

static int peer_by(const struct transport *transport, enum method method, int distance)
{
    const int peer = (int)(((int64_t)transport->all.rank + transport->all.size + distance) %
                           transport->all.size);
    return transport->network.links[peer].method == method ? peer : NOBODY;
}

static int round_of(const struct peer_buffer *buffer, int count)
{
    return count + (int)(buffer->number % 2);
}

static wefft_status check_pattern(struct transport *transport, const struct peer_buffer *buffer,
                                  int from, int count)
{
    uint64_t *words = calloc((size_t)count, sizeof *words);
    if (!words) return OUT_OF_HOST_MEMORY();
    wefft_status status = probe_fetch(transport, buffer->own, words, count);
    for (int i = 0; i < count && status == WEFFT_OK; i++)
        if (words[i] !=
            test_pattern(from, transport->all.rank, round_of(buffer, count)) + (uint64_t)i)
            status = FAIL(WEFFT_UNSUPPORTED, "a test pattern from rank %d arrived damaged", from);
    free(words);
    return status;
}

/* Collective. */
static wefft_status prove_at(struct trial *trial, enum method method, int distance, int count)
{
    struct transport *transport = trial->transport;
    const struct peer_buffer *buffer = &trial->buffer;
    const int to = peer_by(transport, method, distance),
              from = peer_by(transport, method, -distance);
    wefft_status status = WEFFT_OK;
    double seconds = 0;
    if (to != NOBODY)
        status = probe_mark(transport, buffer->own, (uint64_t)count,
                            test_pattern(transport->all.rank, to, round_of(buffer, count)), count);
    TRY(communicator_agree(&transport->all, status));
    TRY(trial_shift(trial, to, from, (int64_t)count * WORD_BYTES, &seconds));
    return communicator_agree(
        &transport->all, from == NOBODY ? WEFFT_OK : check_pattern(transport, buffer, from, count));
}

/* Collective. The powers of two reach peers near and far, with few connections. */
static wefft_status prove_with_a_new_buffer(struct transport *transport, enum method method)
{
    struct trial trial;
    wefft_status status = trial_open(transport, (int64_t)MANY_WORDS * WORD_BYTES, &trial);
    for (int64_t distance = 1; distance < transport->all.size; distance *= 2) {
        THEN(status, prove_at(&trial, method, (int)distance, FEW_WORDS));
        THEN(status, prove_at(&trial, method, (int)distance, MANY_WORDS));
    }
    trial_close(&trial);
    return status;
}

/* The second buffer is likely to get the address of the first. That shows an MPI which keeps its
 * registration of memory that has been freed. */
wefft_status proof_of_method(struct transport *transport, bool off_node, enum method method)
{
    transport_replace_method(transport, off_node, METHOD_STAGED, method);
    wefft_status status = prove_with_a_new_buffer(transport, method);
    THEN(status, prove_with_a_new_buffer(transport, method));
    if (status != WEFFT_OK) transport_replace_method(transport, off_node, method, METHOD_STAGED);
    return status;
}
