#include "exchange/trial.h"

#include "base/clock.h"
#include "exchange/peer_buffers.h"
#include "exchange/pipeline.h"
#include "exchange/revocation.h"

/* In seconds. Staging is what all else falls back on, so it gets longer. */
enum { PATIENCE = 10, PATIENCE_WITH_STAGING = 60 };

wefft_status trial_open(struct transport *transport, int64_t bytes, struct trial *trial)
{
    struct runtime *runtime = transport->device->runtime;
    *trial = (struct trial){transport, &transport->network, .communicator.comm = MPI_COMM_NULL};
    TRY(communicator_duplicate(transport->all.comm, &trial->communicator));
    transport->rank_context.by_address = transport_needs_addresses(transport);
    TRY(peer_buffer_create(transport, 2 * bytes, &trial->buffer));
    return communicator_agree(&transport->all, runtime->finish(runtime));
}

/* After a failure the memory and the communicator are given up for good: a late message could
 * otherwise land in a later buffer, or match a receive on a later communicator. */
void trial_close(struct trial *trial)
{
    if (trial->has_strays) {
        peer_buffer_abandon(trial->transport, trial->buffer.number);
        return;
    }
    peer_buffer_destroy(trial->transport, trial->buffer.number);
    communicator_free(&trial->communicator);
}

/* Collective. */
static wefft_status run(struct trial *trial, const struct traffic *traffic, double *seconds)
{
    struct transport apart = *trial->transport;
    struct event *const none[1] = {NULL};
    const struct place place = {.memory = trial->buffer.own};
    const bool staged = traffic->lanes[LANE_STAGED][LANE_OUT].chunks.count > 0;
    const double start = clock_seconds();
    struct exchange_state state = {place, place, trial->buffer.address, trial->buffer.address,
                                   .events = none};
    wefft_status status = WEFFT_OK;
    struct pipeline pipeline = {
        &apart, traffic, &state,
        1,      &status, .deadline = start + (staged ? PATIENCE_WITH_STAGING : PATIENCE)};
    apart.all = trial->communicator;
    pipeline_complete(&pipeline);
    *seconds = clock_seconds() - start;

    const struct communicator *all = &trial->transport->all;
    trial->has_strays |= !communicator_all(all, status != WEFFT_MPI_ERROR);
    return revocation_agree(trial->transport,
                            status == WEFFT_MPI_ERROR ? WEFFT_UNSUPPORTED : status);
}

wefft_status trial_shift(struct trial *trial, int to, int from, int64_t bytes, double *seconds)
{
    struct send send = {to, bytes, bytes, 0, bytes};
    struct receive receive = {from, 0, bytes};
    const struct alltoall alltoall = {.sends = {&send, to != NOBODY, 1},
                                      .receives = {&receive, from != NOBODY, 1}};
    struct traffic traffic = {0};
    wefft_status status = communicator_agree(&trial->transport->all,
                                             traffic_add(trial->network, &alltoall, &traffic));
    THEN(status, run(trial, &traffic, seconds));
    traffic_free(&traffic);
    return status;
}
