#include "exchange/enqueue.h"

#include "exchange/nccl/round.h"

static wefft_status push(const struct pipeline *pipeline, const struct segment *segment,
                         const struct place peers[MAX_DIRECT])
{
    const struct transport *transport = pipeline->transport;
    const struct chunk *chunk =
        pipeline->traffic->lanes[LANE_IN_NODE][LANE_OUT].chunks.at + segment->first;
    const struct place to = peers[transport_neighbour(transport, chunk->peer) % MAX_DIRECT];
    const struct place from = pipeline->states[segment->start].send_buffer;
    struct runtime *runtime = pipeline_runtime(pipeline);
    return runtime->copy(runtime, transport->copies, from.memory, from.offset + chunk->offset,
                         to.memory, to.offset + chunk->target, chunk->bytes);
}

static wefft_status enqueue_lane(struct pipeline *pipeline, bool nccl,
                                 const struct place peers[MAX_DIRECT])
{
    const int kind = nccl ? LANE_NCCL : LANE_IN_NODE;
    const struct lane *lane = &pipeline->traffic->lanes[kind][LANE_OUT];
    const size_t start = pipeline->started - 1;
    struct exchange_state *state = &pipeline->states[start];
    struct runtime *runtime = pipeline_runtime(pipeline);
    struct queue *queue = nccl ? pipeline->transport->nccl_queue : pipeline->transport->copies;
    size_t *next = &pipeline->begun[2 * kind + LANE_OUT][0], awaited = 0; /* of the events */
    for (; *next < lane->segments.count && lane->segments.at[*next].start == start; ++*next) {
        const struct segment *segment = &lane->segments.at[*next];
        if (awaited <= segment->passes) {
            TRY(runtime->enqueue_wait(runtime, queue, &state->events[segment->passes], 1));
            awaited = segment->passes + 1;
        }
        if (nccl)
            nccl_enqueue_round(pipeline, segment);
        else
            TRY(push(pipeline, segment, peers));
    }
    return awaited > 0 ? runtime->mark(runtime, queue, &state->transferred[nccl]) : WEFFT_OK;
}

wefft_status enqueue_transfers(struct pipeline *pipeline, const struct place peers[MAX_DIRECT])
{
    TRY(enqueue_lane(pipeline, false, peers));
    return enqueue_lane(pipeline, true, peers);
}

void enqueue_join(struct pipeline *pipeline)
{
    struct runtime *runtime = pipeline_runtime(pipeline);
    struct event **events = pipeline->states[pipeline->completed++].transferred;
    for (struct event **event = events; event < events + 2; event++) {
        if (*event)
            ALSO(*pipeline->status, runtime->enqueue_wait(runtime, runtime->queue, event, 1));
        runtime_drop_event(runtime, event);
    }
}
