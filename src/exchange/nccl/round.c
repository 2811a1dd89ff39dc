#include "exchange/nccl/round.h"

#include <sched.h>

#include "exchange/revocation.h"

static wefft_status enqueue_group(const struct pipeline *pipeline, const struct segment *segment,
                                  struct nccl *nccl)
{
    const struct transport *transport = pipeline->transport;
    const struct exchange_state *state = &pipeline->states[segment->start];
    const struct chunk *first =
        pipeline->traffic->lanes[LANE_NCCL][LANE_OUT].chunks.at + segment->first;
    wefft_status status = WEFFT_OK;
    TRY(nccl_begin_group(transport_cuda(transport)));
    for (const struct chunk *chunk = first; chunk < first + segment->count; chunk++) {
        char *buffer = chunk->incoming ? state->receive_address : state->send_address;
        THEN(status, nccl_add_message(nccl, transport->nccl_queue, chunk->incoming, chunk->peer,
                                      buffer + chunk->offset, chunk->bytes));
    }
    ALSO(status, nccl_end_group(transport_cuda(transport)));
    return status;
}

void nccl_enqueue_round(const struct pipeline *pipeline, const struct segment *segment)
{
    const struct transport *transport = pipeline->transport;
    struct revocation *revocation = transport->revocation;
    revocation_poll_nccl(transport);
    pthread_mutex_lock(&revocation->lock);
    const wefft_status status =
        revocation->nccl ? enqueue_group(pipeline, segment, revocation->nccl) : WEFFT_OK;
    pthread_mutex_unlock(&revocation->lock);
    if (status != WEFFT_OK) revocation_raise(transport, status);
    while (revocation_poll_nccl(transport))
        sched_yield();
}
