#include "exchange/pipeline.h"

#include <sched.h>
#include <stdlib.h>

#include "base/clock.h"
#include "exchange/carrier.h"
#include "exchange/peer_buffers.h"

enum { LANES = 4, STAGES = 4 };

wefft_status pipeline_open(struct fabric *fabric)
{
    if (!fabric->flights)
        fabric->flights = calloc((size_t)LANES * MOST_BATCHES, sizeof *fabric->flights);
    return fabric->flights ? WEFFT_OK : OUT_OF_HOST_MEMORY();
}

struct pipeline {
    const struct fabric *fabric;
    struct runtime *runtime;
    const struct shipment *shipment;
    size_t events_over;
    wefft_status status;
};

static const struct carrier *carrier_of(const struct flight *flight)
{
    static const struct carrier *const carriers[] = {[WAY_COPIES] = &carrier_copies,
                                                     [WAY_SHARED] = &carrier_shared,
                                                     [WAY_POINTERS] = &carrier_messages,
                                                     [WAY_STAGED] = &carrier_messages};
    return carriers[flight->chunks->way];
}

/* ---- Stages. Each starts something that the next must wait for ---- */

typedef void stage(struct pipeline *pipeline, struct flight *flight);

static void start_transfer(struct pipeline *pipeline, struct flight *flight, struct runtime *mover,
                           struct queue *queue, struct transfer transfer)
{
    transfer.offset += flight->batch->offset;
    transfer.width = flight->batch->bytes;
    transfer.rows = 1;
    flight->mover = mover;
    THEN(pipeline->status, mover->transfer(mover, queue, &transfer, &flight->transfer));
    THEN(pipeline->status, mover->flush(mover, queue));
}

static void download(struct pipeline *pipeline, struct flight *flight)
{
    const struct fabric *fabric = pipeline->fabric;
    const struct place outbox = pipeline->shipment->outbox;
    flight->notice.offset = flight->batch->ring_offset;
    flight->bytes = fabric->outgoing.bytes + flight->batch->ring_offset;
    start_transfer(pipeline, flight, pipeline->runtime, fabric->downloads,
                   (struct transfer){outbox.memory, outbox.offset, .host = flight->bytes,
                                     .after = pipeline->shipment->events[flight->batch->passes]});
}

static void point_at_outbox(struct pipeline *pipeline, struct flight *flight)
{
    const struct place outbox = pipeline->shipment->outbox;
    const struct peer_buffer *buffer = peer_buffer_find(pipeline->fabric, outbox.memory);
    flight->notice =
        (struct notice){buffer ? buffer->number : 0, outbox.offset + flight->batch->offset};
    flight->bytes = pipeline->shipment->outbox_address + flight->batch->offset;
}

static void send(struct pipeline *pipeline, struct flight *flight)
{
    ALSO(pipeline->status, carrier_of(flight)->send(pipeline->fabric, flight));
}

static void receive(struct pipeline *pipeline, struct flight *flight)
{
    flight->bytes = way_is_staged(flight->chunks->way)
                        ? pipeline->fabric->incoming.bytes + flight->batch->ring_offset
                        : pipeline->shipment->landing_address + flight->batch->offset;
    ALSO(pipeline->status, carrier_of(flight)->receive(pipeline->fabric, flight));
}

static void upload(struct pipeline *pipeline, struct flight *flight)
{
    const struct fabric *fabric = pipeline->fabric;
    const struct carrier *carrier = carrier_of(flight);
    const struct place landing = pipeline->shipment->landing;
    char *from = carrier->find ? carrier->find(fabric, flight) : flight->bytes;
    start_transfer(pipeline, flight, pipeline->runtime, fabric->uploads,
                   (struct transfer){landing.memory, landing.offset, .host = from, .up = true,
                                     .after = pipeline->shipment->events[0]});
}

/* To CUDA, a copy from any address is an upload. */
static void pull(struct pipeline *pipeline, struct flight *flight)
{
    const struct fabric *fabric = pipeline->fabric;
    if (!carrier_of(flight)->find) return;
    char *from = carrier_of(flight)->find(fabric, flight);
    if (!from)
        THEN(pipeline->status,
             FAIL(WEFFT_INVALID, "rank %d uses a buffer that this rank has destroyed",
                  flight->chunks->peer));
    start_transfer(pipeline, flight, fabric->cuda, fabric->cuda->queue,
                   (struct transfer){(struct memory *)pipeline->shipment->landing_address,
                                     .host = from, .up = true});
}

static void acknowledge(struct pipeline *pipeline, struct flight *flight)
{
    if (carrier_of(flight)->find)
        ALSO(pipeline->status, carrier_acknowledge(pipeline->fabric, flight));
}

/* By way_is_staged and by direction. After the last stage, the batch's room is free. */
static stage *const stages[2][2][STAGES] = {
    {[LANE_OUT] = {point_at_outbox, send}, [LANE_IN] = {receive, pull, acknowledge}},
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
    while (pipeline->events_over <= passes &&
           event_is_over(pipeline, pipeline->runtime,
                         pipeline->shipment->events[pipeline->events_over]))
        pipeline->events_over++;
    return pipeline->events_over > passes;
}

/* MPI may still touch the bytes of a request that it could not cancel. */
static void cancel_requests(struct flight *flight)
{
    for (int i = 0; i < flight->request_count; i++) {
        if (flight->requests[i] == MPI_REQUEST_NULL) continue;
        MPI_Cancel(&flight->requests[i]);
        MPI_Request_free(&flight->requests[i]);
    }
    flight->request_count = 0;
}

/* Whether the flight's transfer and messages are over, for better or worse. */
static bool is_over(struct pipeline *pipeline, struct flight *flight)
{
    if (!event_is_over(pipeline, flight->mover, flight->transfer)) return false;
    if (flight->transfer) runtime_drop_event(flight->mover, &flight->transfer);
    if (flight->request_count == 0) return true;
    int complete = 0;
    MPI_Status ignored[MOST_MESSAGES];
    const int code = MPI_Testall(flight->request_count, flight->requests, &complete, ignored);
    THEN(pipeline->status, mpi_status(code, "MPI_Testall"));
    if (!complete && code == MPI_SUCCESS) return false;
    cancel_requests(flight); /* those that a failure has left */
    return true;
}

/* ---- Lanes ---- */

/* Batches go through each stage in order. */
struct progress {
    const struct lane *lane;
    stage *const *stages;
    struct flight *flights;
    bool staged;
    size_t begun[STAGES]; /* the last counts those that are over */
};

static bool may_begin(struct pipeline *pipeline, const struct progress *progress)
{
    const struct lane *lane = progress->lane;
    if (progress->begun[0] == lane->batches.count) return false;
    const struct batch *batch = &lane->batches.at[progress->begun[0]];
    return progress->begun[STAGES - 1] >= batch->after &&
           (progress->staged || passes_are_over(pipeline, batch->passes));
}

/* Begins one stage of one batch, for each stage that can. Returns whether any could. */
static bool advance(struct pipeline *pipeline, struct progress *progress)
{
    bool moved = false;
    for (int s = STAGES - 1; s >= 0; s--) {
        const size_t next = progress->begun[s];
        struct flight *flight = &progress->flights[next % MOST_BATCHES];
        if (s == 0) {
            if (!may_begin(pipeline, progress)) continue;
            flight->batch = &progress->lane->batches.at[next];
            flight->chunks = &progress->lane->chunks.at[flight->batch->first];
        } else if (next == progress->begun[s - 1] || !is_over(pipeline, flight)) {
            continue;
        }
        if (progress->stages[s]) progress->stages[s](pipeline, flight);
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
    const double deadline = pipeline->shipment->deadline;
    if (deadline == 0) return false;
    if (pipeline->status != WEFFT_MPI_ERROR && clock_seconds() < deadline) return false;
    if (pipeline->status != WEFFT_MPI_ERROR)
        pipeline->status = FAIL(WEFFT_MPI_ERROR, "a test message was not delivered in time");
    for (int i = 0; i < LANES * MOST_BATCHES; i++) {
        struct flight *flight = &pipeline->fabric->flights[i];
        cancel_requests(flight);
        is_over(pipeline, flight); /* waits for its transfer */
    }
    return true;
}

static void run_lanes(struct pipeline *pipeline)
{
    struct progress lanes[LANES];
    for (int i = 0; i < LANES; i++)
        lanes[i] = (struct progress){
            &pipeline->shipment->traffic->lanes[i / 2][i % 2], stages[i / 2][i % 2],
            pipeline->fabric->flights + (size_t)i * MOST_BATCHES, .staged = i / 2};
    for (int idle = 0;;) {
        bool moved = false, over = true;
        for (struct progress *lane = lanes; lane < lanes + LANES; lane++) {
            moved |= advance(pipeline, lane);
            over &= lane->begun[STAGES - 1] == lane->lane->batches.count;
        }
        if (over || gives_up(pipeline)) return;
        idle = moved ? 0 : idle + (idle < PATIENT_POLLS);
        if (idle > 0) give_way(pipeline->runtime, idle);
    }
}

void pipeline_run(const struct fabric *fabric, const struct shipment *shipment,
                  wefft_status *status)
{
    struct runtime *runtime = fabric->device->runtime,
                   *cuda = fabric->cuda ? fabric->cuda : runtime;
    const struct lane *unstaged = shipment->traffic->lanes[false];
    const bool addressed = unstaged[LANE_OUT].chunks.count + unstaged[LANE_IN].chunks.count > 0;
    struct pipeline pipeline = {fabric, runtime, shipment, .status = *status};
    if (!fabric->flights) return;

    /* After a failure there may be no event to say that earlier passes are done with the landing.
     */
    if (addressed && *status != WEFFT_OK) device_drain(fabric->device);
    const bool entered = addressed && cuda->enter && cuda->enter(cuda);
    run_lanes(&pipeline);
    if (entered) cuda->leave(cuda);
    *status = pipeline.status;
}
