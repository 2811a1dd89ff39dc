#include "exchange/trial.h"

#include "base/clock.h"
#include "exchange/peer_buffers.h"
#include "exchange/pipeline.h"

/* In seconds. Staging is what all else falls back on, so it gets longer. */
enum { PATIENCE = 10, PATIENCE_WITH_STAGING = 60 };

wefft_status trial_open(struct fabric *fabric, int64_t bytes, struct trial *trial)
{
    struct runtime *runtime = fabric->device->runtime;
    *trial = (struct trial){fabric, .team.comm = MPI_COMM_NULL};
    TRY(team_duplicate(fabric->all.comm, &trial->team));
    fabric->site.by_address = fabric_uses(fabric, WAY_COPIES) || fabric_uses(fabric, WAY_POINTERS);
    TRY(peer_buffer_create(fabric, 2 * bytes, &trial->buffer));
    return team_agree(&fabric->all, runtime->finish(runtime));
}

/* After a failure the memory and the communicator are given up for good: a late message could
 * otherwise land in a later buffer, or match a receive on a later communicator. */
void trial_close(struct trial *trial)
{
    if (trial->has_strays) {
        peer_buffer_abandon(trial->fabric, trial->buffer.number);
        return;
    }
    peer_buffer_destroy(trial->fabric, trial->buffer.number);
    team_free(&trial->team);
}

/* Collective. */
static wefft_status run(struct trial *trial, const struct traffic *traffic, double *seconds)
{
    struct fabric apart = *trial->fabric;
    struct event *const none[1] = {NULL};
    const struct place place = {.memory = trial->buffer.own};
    const bool staged = traffic->lanes[true][LANE_OUT].chunks.count > 0;
    const double start = clock_seconds();
    const struct shipment shipment = {traffic,
                                      place,
                                      place,
                                      trial->buffer.address,
                                      trial->buffer.address,
                                      none,
                                      start + (staged ? PATIENCE_WITH_STAGING : PATIENCE)};
    wefft_status status = WEFFT_OK;
    apart.all = trial->team;
    pipeline_run(&apart, &shipment, &status);
    *seconds = clock_seconds() - start;

    const struct team *all = &trial->fabric->all;
    trial->has_strays |= !team_all(all, status != WEFFT_MPI_ERROR);
    return team_agree(all, status == WEFFT_MPI_ERROR ? WEFFT_UNSUPPORTED : status);
}

wefft_status trial_shift(struct trial *trial, int to, int from, int64_t bytes, double *seconds)
{
    struct send send = {to, bytes, bytes, 0, bytes};
    struct receive receive = {from, 0, bytes};
    const struct transport transport = {.sends = {&send, to != NOBODY, 1},
                                        .receives = {&receive, from != NOBODY, 1}};
    struct traffic traffic = {0};
    wefft_status status = team_agree(&trial->fabric->all,
                                     traffic_plan(&trial->fabric->network, &transport, &traffic));
    THEN(status, run(trial, &traffic, seconds));
    traffic_free(&traffic);
    return status;
}
