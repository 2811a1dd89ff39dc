#include "exchange/pipeline.h"

#include <sched.h>
#include <stdlib.h>

#include "base/clock.h"
#include "exchange/handlers.h"
#include "exchange/revocation.h"

enum { LANES = 2 * LANE_KINDS };

wefft_status pipeline_open(struct transport *transport)
{
    if (!transport->requests)
        transport->requests = calloc((size_t)LANES * MOST_SEGMENTS, sizeof *transport->requests);
    return transport->requests ? WEFFT_OK : OUT_OF_HOST_MEMORY();
}

/* ---- Waiting ---- */

/* A rank that has failed cannot go on with NCCL's rounds, for which the others would wait. */
static void revoke_rounds(const struct pipeline *pipeline, wefft_status status)
{
    if (status != WEFFT_OK && pipeline->traffic->lanes[LANE_NCCL][LANE_OUT].segments.at)
        revocation_raise(pipeline->transport, status);
}

/* After a failure only a wait starts the queue, so then this does wait. */
static bool event_is_over(struct pipeline *pipeline, struct runtime *runtime, struct event *event)
{
    bool over = true;
    if (!event) return true;
    THEN(*pipeline->status, runtime->poll(runtime, event, &over));
    revoke_rounds(pipeline, *pipeline->status);
    if (over) ALSO(*pipeline->status, runtime->wait(runtime, event));
    return over;
}

/* No queue orders what MPI or another GPU does with a buffer, so the host must see the passes end.
 */
static bool is_packed(struct pipeline *pipeline, const struct segment *segment)
{
    struct exchange_state *state = &pipeline->states[segment->start];
    while (state->events_over <= segment->passes &&
           event_is_over(pipeline, pipeline_runtime(pipeline), state->events[state->events_over]))
        state->events_over++;
    return state->events_over > segment->passes;
}

/* MPI may still touch the bytes of a request that it could not cancel. */
static void cancel_messages(struct request *request)
{
    for (int i = 0; i < request->message_count; i++) {
        if (request->messages[i] == MPI_REQUEST_NULL) continue;
        MPI_Cancel(&request->messages[i]);
        MPI_Request_free(&request->messages[i]);
    }
    request->message_count = request->messages_over = 0;
}

/* Whether the request's transfer and messages are over, for better or worse. */
static bool is_over(struct pipeline *pipeline, struct request *request)
{
    if (!event_is_over(pipeline, request->mover, request->transfer)) return false;
    if (request->transfer) runtime_drop_event(request->mover, &request->transfer);
    for (int over = 0; request->messages_over < request->message_count; request->messages_over++) {
        const int code =
            MPI_Test(&request->messages[request->messages_over], &over, MPI_STATUS_IGNORE);
        THEN(*pipeline->status, mpi_status(code, "MPI_Test"));
        if (code != MPI_SUCCESS) break;
        if (!over) return false;
        pipeline->moved = true;
    }
    cancel_messages(request); /* those that a failure has left */
    return true;
}

/* ---- Lanes ---- */

/* The segments whose bytes are free again. That is before a sender has its receipts. */
static size_t segments_done(const struct pipeline *pipeline, int lane)
{
    return pipeline->begun[lane][HANDLERS - (lane % 2 == LANE_OUT ? 2 : 1)];
}

static const struct lane *lane_of(const struct pipeline *pipeline, int lane)
{
    return &pipeline->traffic->lanes[lane / 2][lane % 2];
}

/* A lane's segment, if it has that many and this belongs to one of the first `starts`; else NULL.
 */
static const struct segment *segment_of(const struct pipeline *pipeline, int lane, size_t number,
                                        size_t starts)
{
    const struct lane *all = lane_of(pipeline, lane);
    return number < all->segments.count && all->segments.at[number].start < starts
               ? &all->segments.at[number]
               : NULL;
}

static bool may_begin(struct pipeline *pipeline, int lane, const struct segment *segment)
{
    if (!segment || segments_done(pipeline, lane) < segment->after ||
        pipeline->begun[lane][HANDLERS - 1] < segment->receipted)
        return false;
    if (lane / 2 == LANE_STAGED) return true; /* its transfer waits for the event */
    if (lane % 2 == LANE_OUT) return is_packed(pipeline, segment); /* later than `writable` */
    return event_is_over(pipeline, pipeline_runtime(pipeline),
                         pipeline->states[segment->start].writable);
}

/* Segments go through each handler in order. Returns whether the next could begin this one. */
static bool advance(struct pipeline *pipeline, int lane, int stage)
{
    size_t *begun = pipeline->begun[lane];
    const size_t next = begun[stage];
    handler *const begin = pipeline_handlers[lane / 2][lane % 2][stage];
    struct request *request =
        &pipeline->transport->requests[(size_t)lane * MOST_SEGMENTS + next % MOST_SEGMENTS];
    if (stage == 0) {
        const struct segment *segment = segment_of(pipeline, lane, next, pipeline->started);
        if (!may_begin(pipeline, lane, segment)) return false;
        request->segment = segment;
        request->chunks = &lane_of(pipeline, lane)->chunks.at[segment->first];
    } else if (next == begun[stage - 1] || !is_over(pipeline, request)) {
        return false;
    }
    if (begin) begin(pipeline, request);
    begun[stage]++;
    return true;
}

enum { PATIENT_POLLS = 64 };

/* A CPU device needs this core, and so does the thread through which a GPU's driver may submit.
 * Yielding keeps small exchanges quick, but only sleep gives all of the core away. In a plan that
 * overlaps, the device has work during most waits. */
static void give_way(const struct pipeline *pipeline, int idle_polls)
{
    if (!pipeline_runtime(pipeline)->info.cpu ||
        (idle_polls < PATIENT_POLLS && !pipeline->overlaps))
        sched_yield();
    else
        clock_nap(pipeline->overlaps ? 200 : 50);
}

static bool gives_up(struct pipeline *pipeline)
{
    const double deadline = pipeline->deadline;
    if (deadline == 0) return false;
    if (*pipeline->status != WEFFT_MPI_ERROR && clock_seconds() < deadline) return false;
    if (*pipeline->status != WEFFT_MPI_ERROR)
        *pipeline->status = FAIL(WEFFT_MPI_ERROR, "a test message was not delivered in time");
    revoke_rounds(pipeline, WEFFT_UNSUPPORTED);
    for (int i = 0; i < LANES * MOST_SEGMENTS; i++) {
        struct request *request = &pipeline->transport->requests[i];
        handler_await_receipts(pipeline, request);
        cancel_messages(request);
        is_over(pipeline, request); /* waits for its transfer */
    }
    return true;
}

/* Receipts can come while later starts are under way, but none may outlive the last. */
static bool is_under_way(const struct pipeline *pipeline, size_t starts)
{
    for (int lane = 0; lane < LANES; lane++) {
        const size_t over = starts == pipeline->traffic->starts
                                ? pipeline->begun[lane][HANDLERS - 1]
                                : segments_done(pipeline, lane);
        if (segment_of(pipeline, lane, over, starts)) return true;
    }
    return false;
}

static bool is_sending(struct pipeline *pipeline)
{
    for (int lane = LANE_OUT; lane < LANES; lane += 2) {
        const struct segment *oldest =
            segment_of(pipeline, lane, pipeline->begun[lane][HANDLERS - 1], pipeline->started);
        if (oldest && is_packed(pipeline, oldest)) return true;
    }
    return false;
}

static void count_time(struct pipeline *pipeline)
{
    struct stopwatch *stopwatch = pipeline->stopwatch;
    const double now = clock_seconds(), seconds = now - stopwatch->latest;
    stopwatch->latest = now;
    if (pipeline->queue_end) stopwatch->passes += seconds;
    if (is_sending(pipeline)) stopwatch->transfers += seconds;
}

/* Until so many starts are complete, and with `device`, until the queue is empty too. */
static void drive(struct pipeline *pipeline, size_t starts, bool device)
{
    struct runtime *runtime = pipeline_runtime(pipeline),
                   *cuda = transport_cuda(pipeline->transport);
    if (device || pipeline->stopwatch) {
        THEN(*pipeline->status, runtime->mark(runtime, runtime->queue, &pipeline->queue_end));
        THEN(*pipeline->status, runtime->flush(runtime, runtime->queue));
    }
    const bool entered = !pipeline_is_idle(pipeline) && cuda->enter && cuda->enter(cuda);
    for (int idle = 0;;) {
        pipeline->moved = false;
        if (pipeline->stopwatch) count_time(pipeline);
        if (pipeline->queue_end && event_is_over(pipeline, runtime, pipeline->queue_end))
            runtime_drop_event(runtime, &pipeline->queue_end);
        for (int lane = 0; lane < LANES; lane++)
            for (int stage = 0; stage < HANDLERS && lane_of(pipeline, lane)->segments.at; stage++)
                while (advance(pipeline, lane, stage))
                    pipeline->moved = true;
        const bool over = !is_under_way(pipeline, starts) && !(device && pipeline->queue_end);
        if (over || gives_up(pipeline)) break;
        idle = pipeline->moved ? 0 : idle + (idle < PATIENT_POLLS);

        /* A test may advance only a later message, so the first miss proves little. */
        if (idle > 1) give_way(pipeline, idle);
    }
    if (entered) cuda->leave(cuda);
    if (pipeline->queue_end) runtime_drop_event(runtime, &pipeline->queue_end);
}

void pipeline_poll(struct pipeline *pipeline)
{
    drive(pipeline, 0, false);
}

void pipeline_complete(struct pipeline *pipeline)
{
    drive(pipeline, ++pipeline->completed, false);
}

void pipeline_await_device(struct pipeline *pipeline)
{
    drive(pipeline, 0, true);
}

bool pipeline_is_idle(const struct pipeline *pipeline)
{
    return !is_under_way(pipeline, pipeline->started);
}
