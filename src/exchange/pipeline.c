/* All ranks order their chunks by the same key. The unfinished chunk with the least key is then at
 * the head of both its sender's and its receiver's ring, so bounded rings cannot deadlock. */
#include "exchange/pipeline.h"

#include <sched.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/integer.h"
#include "device/region.h"
#include "exchange/staged.h"

static int compare_chunks(const void *first, const void *second)
{
    const struct chunk *a = first, *b = second;
    if (a->round != b->round) return a->round < b->round ? -1 : 1;
    if (a->distance != b->distance) return a->distance - b->distance;
    return (a->piece > b->piece) - (a->piece < b->piece);
}

static wefft_status cut_piece(const struct team *team, bool outgoing, int peer, int64_t bytes,
                              size_t piece, struct itinerary *itinerary)
{
    const int distance =
        (team->size + (outgoing ? peer - team->rank : team->rank - peer)) % team->size;
    for (int64_t round = 0; round * CHUNK_BYTES < bytes; round++) {
        const struct chunk chunk = {round, distance, peer,
                                    (int)min64(CHUNK_BYTES, bytes - round * CHUNK_BYTES), piece};
        TRY(outgoing ? APPEND(itinerary->out, chunk) : APPEND(itinerary->in, chunk));
    }
    return WEFFT_OK;
}

wefft_status pipeline_prepare(const struct team *team, const struct step *step,
                              struct itinerary *itinerary)
{
    for (size_t i = 0; i < step->sends.count; i++)
        TRY(cut_piece(team, true, step->sends.at[i].peer, step->sends.at[i].bytes, i, itinerary));
    for (size_t i = 0; i < step->receives.count; i++)
        TRY(cut_piece(team, false, step->receives.at[i].peer, step->receives.at[i].bytes, i,
                      itinerary));
    if (itinerary->out.at)
        qsort(itinerary->out.at, itinerary->out.count, sizeof(struct chunk), compare_chunks);
    if (itinerary->in.at)
        qsort(itinerary->in.at, itinerary->in.count, sizeof(struct chunk), compare_chunks);
    return WEFFT_OK;
}

void pipeline_free(struct itinerary *itinerary)
{
    free(itinerary->out.at);
    free(itinerary->in.at);
}

struct flight {
    const struct chunk *chunk;
    const struct staged_route *route;
    struct parcel parcel;
    cl_event transfer;
};

struct pipeline {
    const struct fabric *fabric;
    const struct shipment *shipment;
    wefft_status status;
};

/* Starts something that the next stage must wait for. */
typedef void stage(struct pipeline *pipeline, struct flight *flight);

enum { MOST_STAGES = 4 };

/* One direction. Chunks go through each stage in order, and the last stage frees their slot. */
struct lane {
    stage *stages[MOST_STAGES];
    int stage_count;
    const struct chunk *chunks;
    size_t chunk_count, begun[MOST_STAGES];
    struct flight flights[RING_SLOTS];
};

static void note(struct pipeline *pipeline, wefft_status status)
{
    THEN(pipeline->status, status);
}

static void download(struct pipeline *pipeline, struct flight *flight)
{
    if (pipeline->status != WEFFT_OK) return;
    const struct shipment *shipment = pipeline->shipment;
    const struct send *send = &shipment->step->sends.at[flight->chunk->piece];
    const int64_t first = flight->chunk->round * CHUNK_BYTES, bytes = flight->chunk->bytes;
    const size_t pass = send->first_pass + (size_t)((first + bytes - 1) / send->pass_bytes);
    cl_command_queue queue = pipeline->fabric->downloads;
    cl_int code =
        clEnqueueReadBuffer(queue, shipment->outbox.memory, CL_FALSE,
                            (size_t)(shipment->outbox.offset + send->offset + first), (size_t)bytes,
                            ring_slot(&pipeline->fabric->outgoing, flight->parcel.slot), 1,
                            &shipment->passed[pass], &flight->transfer);
    if (code == CL_SUCCESS) code = clFlush(queue);
    opencl_note(&pipeline->status, code, "a download");
}

static void send(struct pipeline *pipeline, struct flight *flight)
{
    note(pipeline, flight->route->send(pipeline->fabric, &flight->parcel));
}

static void receive(struct pipeline *pipeline, struct flight *flight)
{
    note(pipeline, flight->route->receive(pipeline->fabric, &flight->parcel));
}

static void upload(struct pipeline *pipeline, struct flight *flight)
{
    const struct shipment *shipment = pipeline->shipment;
    const struct chunk *chunk = flight->chunk;
    cl_command_queue queue = pipeline->fabric->uploads;
    THEN(pipeline->status,
         region_transfer(
             queue, shipment->landing, &shipment->step->receives.at[chunk->piece].region,
             chunk->round * CHUNK_BYTES, chunk->bytes, true,
             (char *)flight->route->find(pipeline->fabric, &flight->parcel), &flight->transfer));
    opencl_note(&pipeline->status, clFlush(queue), "an upload");
}

static void acknowledge(struct pipeline *pipeline, struct flight *flight)
{
    note(pipeline, flight->route->acknowledge(pipeline->fabric, &flight->parcel));
}

static void retire(struct pipeline *pipeline, struct flight *flight)
{
    (void)pipeline, (void)flight;
}

/* Whether the flight's transfer and messages are over, for better or worse. */
static bool has_arrived(struct pipeline *pipeline, struct flight *flight)
{
    if (flight->transfer) {
        const char *action = "a transfer to or from the host";
        cl_int state = CL_COMPLETE;
        opencl_note(&pipeline->status,
                    clGetEventInfo(flight->transfer, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                   sizeof state, &state, NULL),
                    action);
        if (pipeline->status == WEFFT_OK && state > CL_COMPLETE) return false;

        /* Only a wait makes the data visible, and after a failure only a wait starts the queue. */
        if (state < CL_COMPLETE) opencl_note(&pipeline->status, state, action);
        opencl_note(&pipeline->status, clWaitForEvents(1, &flight->transfer), action);
        opencl_drop_event(&flight->transfer);
    }
    int complete = 0;
    struct parcel *parcel = &flight->parcel;
    MPI_Status ignored[MOST_PACKETS];
    const int code = MPI_Testall(parcel->request_count, parcel->requests, &complete, ignored);
    THEN(pipeline->status, mpi_status(code, "MPI_Testall"));
    if (!complete && code == MPI_SUCCESS) return false;
    parcel->request_count = 0;
    return true;
}

static void board(const struct pipeline *pipeline, const struct chunk *chunk, int slot,
                  struct flight *flight)
{
    const bool shared = fabric_route(pipeline->fabric, chunk->peer) == WEFFT_ROUTE_SHARED;
    *flight = (struct flight){.chunk = chunk,
                              .route = shared ? &route_shared : &route_mpi,
                              .parcel = {.peer = chunk->peer, .bytes = chunk->bytes, .slot = slot}};
}

static size_t retired(const struct lane *lane)
{
    return lane->begun[lane->stage_count - 1];
}

/* Begins one stage of one chunk, for each stage that can. Returns whether any could. */
static bool advance(struct pipeline *pipeline, struct lane *lane)
{
    bool moved = false;
    for (int s = lane->stage_count - 1; s >= 0; s--) {
        const size_t next = lane->begun[s];
        const int slot = (int)(next % RING_SLOTS);
        struct flight *flight = &lane->flights[slot];
        if (s == 0) {
            if (next == lane->chunk_count || next == retired(lane) + RING_SLOTS) continue;
            board(pipeline, &lane->chunks[next], slot, flight);
        } else if (next == lane->begun[s - 1] || !has_arrived(pipeline, flight)) {
            continue;
        }
        lane->stages[s](pipeline, flight);
        lane->begun[s]++;
        moved = true;
    }
    return moved;
}

enum { PATIENT_POLLS = 64 };

/* A CPU device needs this core, and so does the thread through which a GPU's driver may submit.
 * Yielding keeps small exchanges quick, but only sleep gives all of the core away. */
static void give_way(const struct device *device, int idle_polls)
{
    if (idle_polls < PATIENT_POLLS || !device->cpu)
        sched_yield();
    else
        clock_nap(50);
}

void pipeline_run(const struct fabric *fabric, const struct shipment *shipment,
                  wefft_status *status)
{
    const struct itinerary *itinerary = shipment->itinerary;
    struct pipeline pipeline = {fabric, shipment, *status};
    struct lane out = {.stages = {download, send, retire},
                       .stage_count = 3,
                       .chunks = itinerary->out.at,
                       .chunk_count = itinerary->out.count};
    struct lane in = {.stages = {receive, upload, acknowledge, retire},
                      .stage_count = 4,
                      .chunks = itinerary->in.at,
                      .chunk_count = itinerary->in.count};
    if (in.chunk_count > 0)
        THEN(pipeline.status, opencl_status(clEnqueueBarrierWithWaitList(fabric->uploads, 1,
                                                                         &shipment->vacated, NULL),
                                            "ordering the uploads"));

    for (int idle = 0; retired(&out) < out.chunk_count || retired(&in) < in.chunk_count;) {
        const bool sent = advance(&pipeline, &out), received = advance(&pipeline, &in);
        idle = sent || received ? 0 : idle + (idle < PATIENT_POLLS);
        if (idle > 0) give_way(fabric->device, idle);
    }
    *status = pipeline.status;
}
