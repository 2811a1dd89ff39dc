#include "exchange/pipeline.h"

#include <sched.h>
#include <stdlib.h>

#include "base/clock.h"
#include "exchange/backend.h"
#include "exchange/peer_buffers.h"

enum { LANES = 4, HANDLERS = 4 };

wefft_status pipeline_open(struct transport *transport)
{
    if (!transport->requests)
        transport->requests = calloc((size_t)LANES * MOST_SEGMENTS, sizeof *transport->requests);
    return transport->requests ? WEFFT_OK : OUT_OF_HOST_MEMORY();
}

struct pipeline {
    const struct transport *transport;
    struct runtime *runtime;
    const struct exchange_state *state;
    size_t events_over;
    wefft_status status;
};

static const struct backend *backend_of(const struct request *request)
{
    static const struct backend *const backends[] = {[METHOD_COPIES] = &backend_copies,
                                                     [METHOD_SHARED] = &backend_shared,
                                                     [METHOD_POINTERS] = &backend_messages,
                                                     [METHOD_STAGED] = &backend_messages};
    return backends[request->chunks->method];
}

/* ---- Handlers. Each starts something that the next must wait for ---- */

typedef void handler(struct pipeline *pipeline, struct request *request);

static void start_transfer(struct pipeline *pipeline, struct request *request,
                           struct runtime *mover, struct queue *queue, struct transfer transfer)
{
    transfer.offset += request->segment->offset;
    transfer.width = request->segment->bytes;
    transfer.rows = 1;
    request->mover = mover;
    THEN(pipeline->status, mover->transfer(mover, queue, &transfer, &request->transfer));
    THEN(pipeline->status, mover->flush(mover, queue));
}

static void download(struct pipeline *pipeline, struct request *request)
{
    const struct transport *transport = pipeline->transport;
    const struct place send_buffer = pipeline->state->send_buffer;
    request->notice.offset = request->segment->ring_offset;
    request->bytes = transport->outgoing.bytes + request->segment->ring_offset;
    start_transfer(pipeline, request, pipeline->runtime, transport->downloads,
                   (struct transfer){send_buffer.memory, send_buffer.offset, .host = request->bytes,
                                     .after = pipeline->state->events[request->segment->passes]});
}

static void point_at_send_buffer(struct pipeline *pipeline, struct request *request)
{
    const struct place send_buffer = pipeline->state->send_buffer;
    const struct peer_buffer *buffer = peer_buffer_find(pipeline->transport, send_buffer.memory);
    request->notice =
        (struct notice){buffer ? buffer->number : 0, send_buffer.offset + request->segment->offset};
    request->bytes = pipeline->state->send_address + request->segment->offset;
}

static void send(struct pipeline *pipeline, struct request *request)
{
    ALSO(pipeline->status, backend_of(request)->send(pipeline->transport, request));
}

static void receive(struct pipeline *pipeline, struct request *request)
{
    request->bytes = method_is_staged(request->chunks->method)
                         ? pipeline->transport->incoming.bytes + request->segment->ring_offset
                         : pipeline->state->receive_address + request->segment->offset;
    ALSO(pipeline->status, backend_of(request)->receive(pipeline->transport, request));
}

static void upload(struct pipeline *pipeline, struct request *request)
{
    const struct transport *transport = pipeline->transport;
    const struct backend *backend = backend_of(request);
    const struct place receive_buffer = pipeline->state->receive_buffer;
    char *from = backend->find ? backend->find(transport, request) : request->bytes;
    start_transfer(pipeline, request, pipeline->runtime, transport->uploads,
                   (struct transfer){receive_buffer.memory, receive_buffer.offset, .host = from,
                                     .up = true, .after = pipeline->state->events[0]});
}

/* To CUDA, a copy from any address is an upload. */
static void pull(struct pipeline *pipeline, struct request *request)
{
    const struct transport *transport = pipeline->transport;
    if (!backend_of(request)->find) return;
    char *from = backend_of(request)->find(transport, request);
    if (!from)
        THEN(pipeline->status,
             FAIL(WEFFT_INVALID, "rank %d uses a buffer that this rank has destroyed",
                  request->chunks->peer));
    start_transfer(pipeline, request, transport->cuda, transport->cuda->queue,
                   (struct transfer){(struct memory *)pipeline->state->receive_address,
                                     .host = from, .up = true});
}

static void acknowledge(struct pipeline *pipeline, struct request *request)
{
    if (backend_of(request)->find)
        ALSO(pipeline->status, backend_acknowledge(pipeline->transport, request));
}

/* By method_is_staged and by direction. After the last handler, the segment's room is free. */
static handler *const handlers[2][2][HANDLERS] = {
    {[LANE_OUT] = {point_at_send_buffer, send}, [LANE_IN] = {receive, pull, acknowledge}},
    {[LANE_OUT] = {download, send}, [LANE_IN] = {receive, upload, acknowledge}}};

/* ---- Waiting ---- */

/* After a failure only a wait starts the queue, so then this does wait. */
static bool event_is_over(struct pipeline *pipeline, struct runtime *runtime, struct event *event)
{
    bool over = true;
    if (!event) return true;
    THEN(pipeline->status, runtime->poll(runtime, event, &over));
    if (over) ALSO(pipeline->status, runtime->wait(runtime, event));
    return over;
}

/* No queue orders what MPI or another GPU does with a buffer, so the host must see the passes end.
 */
static bool passes_are_over(struct pipeline *pipeline, size_t passes)
{
    while (
        pipeline->events_over <= passes &&
        event_is_over(pipeline, pipeline->runtime, pipeline->state->events[pipeline->events_over]))
        pipeline->events_over++;
    return pipeline->events_over > passes;
}

/* MPI may still touch the bytes of a request that it could not cancel. */
static void cancel_messages(struct request *request)
{
    for (int i = 0; i < request->message_count; i++) {
        if (request->messages[i] == MPI_REQUEST_NULL) continue;
        MPI_Cancel(&request->messages[i]);
        MPI_Request_free(&request->messages[i]);
    }
    request->message_count = 0;
}

/* Whether the request's transfer and messages are over, for better or worse. */
static bool is_over(struct pipeline *pipeline, struct request *request)
{
    if (!event_is_over(pipeline, request->mover, request->transfer)) return false;
    if (request->transfer) runtime_drop_event(request->mover, &request->transfer);
    if (request->message_count == 0) return true;
    int complete = 0;
    MPI_Status ignored[MOST_MESSAGES];
    const int code = MPI_Testall(request->message_count, request->messages, &complete, ignored);
    THEN(pipeline->status, mpi_status(code, "MPI_Testall"));
    if (!complete && code == MPI_SUCCESS) return false;
    cancel_messages(request); /* those that a failure has left */
    return true;
}

/* ---- Lanes ---- */

/* Segments go through each handler in order. */
struct progress {
    const struct lane *lane;
    handler *const *handlers;
    struct request *requests;
    bool staged;
    size_t begun[HANDLERS]; /* the last counts those that are over */
};

static bool may_begin(struct pipeline *pipeline, const struct progress *progress)
{
    const struct lane *lane = progress->lane;
    if (progress->begun[0] == lane->segments.count) return false;
    const struct segment *segment = &lane->segments.at[progress->begun[0]];
    return progress->begun[HANDLERS - 1] >= segment->after &&
           (progress->staged || passes_are_over(pipeline, segment->passes));
}

/* Begins one handler of one segment, for each handler that can. Returns whether any could. */
static bool advance(struct pipeline *pipeline, struct progress *progress)
{
    bool moved = false;
    for (int s = HANDLERS - 1; s >= 0; s--) {
        const size_t next = progress->begun[s];
        struct request *request = &progress->requests[next % MOST_SEGMENTS];
        if (s == 0) {
            if (!may_begin(pipeline, progress)) continue;
            request->segment = &progress->lane->segments.at[next];
            request->chunks = &progress->lane->chunks.at[request->segment->first];
        } else if (next == progress->begun[s - 1] || !is_over(pipeline, request)) {
            continue;
        }
        if (progress->handlers[s]) progress->handlers[s](pipeline, request);
        progress->begun[s]++;
        moved = true;
    }
    return moved;
}

enum { PATIENT_POLLS = 64 };

/* A CPU device needs this core, and so does the thread through which a GPU's driver may submit.
 * Yielding keeps small exchanges quick, but only sleep gives all of the core away. */
static void give_way(const struct runtime *runtime, int idle_polls)
{
    if (idle_polls < PATIENT_POLLS || !runtime->info.cpu)
        sched_yield();
    else
        clock_nap(50);
}

static bool gives_up(struct pipeline *pipeline)
{
    const double deadline = pipeline->state->deadline;
    if (deadline == 0) return false;
    if (pipeline->status != WEFFT_MPI_ERROR && clock_seconds() < deadline) return false;
    if (pipeline->status != WEFFT_MPI_ERROR)
        pipeline->status = FAIL(WEFFT_MPI_ERROR, "a test message was not delivered in time");
    for (int i = 0; i < LANES * MOST_SEGMENTS; i++) {
        struct request *request = &pipeline->transport->requests[i];
        cancel_messages(request);
        is_over(pipeline, request); /* waits for its transfer */
    }
    return true;
}

static void run_lanes(struct pipeline *pipeline)
{
    struct progress lanes[LANES];
    for (int i = 0; i < LANES; i++)
        lanes[i] = (struct progress){
            &pipeline->state->traffic->lanes[i / 2][i % 2], handlers[i / 2][i % 2],
            pipeline->transport->requests + (size_t)i * MOST_SEGMENTS, .staged = i / 2};
    for (int idle = 0;;) {
        bool moved = false, over = true;
        for (struct progress *lane = lanes; lane < lanes + LANES; lane++) {
            moved |= advance(pipeline, lane);
            over &= lane->begun[HANDLERS - 1] == lane->lane->segments.count;
        }
        if (over || gives_up(pipeline)) return;
        idle = moved ? 0 : idle + (idle < PATIENT_POLLS);
        if (idle > 0) give_way(pipeline->runtime, idle);
    }
}

void pipeline_run(const struct transport *transport, const struct exchange_state *state,
                  wefft_status *status)
{
    struct runtime *runtime = transport->device->runtime,
                   *cuda = transport->cuda ? transport->cuda : runtime;
    const struct lane *unstaged = state->traffic->lanes[false];
    const bool addressed = unstaged[LANE_OUT].chunks.count + unstaged[LANE_IN].chunks.count > 0;
    struct pipeline pipeline = {transport, runtime, state, .status = *status};
    if (!transport->requests) return;

    /* After a failure there may be no event to say that earlier passes are done with the receive
     * buffer.
     */
    if (addressed && *status != WEFFT_OK) device_drain(transport->device);
    const bool entered = addressed && cuda->enter && cuda->enter(cuda);
    run_lanes(&pipeline);
    if (entered) cuda->leave(cuda);
    *status = pipeline.status;
}
