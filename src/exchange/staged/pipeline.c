/* All ranks order their chunks by the same key. The unfinished chunk with the least key is then at
 * the head of both its sender's and its receiver's ring, so bounded rings cannot deadlock. */
#include "exchange/staged/pipeline.h"

#include <sched.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/integer.h"
#include "device/region.h"
#include "exchange/staged/staged.h"

static int compare_chunks(const void *first, const void *second)
{
    const struct chunk *a = first, *b = second;
    if (a->round != b->round) return a->round < b->round ? -1 : 1;
    if (a->distance != b->distance) return a->distance - b->distance;
    return (a->piece > b->piece) - (a->piece < b->piece);
}

static wefft_status cut_piece(const struct team *team, bool outgoing, int peer, int64_t bytes,
                              size_t piece, struct chunk_order *order)
{
    const int distance =
        (team->size + (outgoing ? peer - team->rank : team->rank - peer)) % team->size;
    for (int64_t round = 0; round * CHUNK_BYTES < bytes; round++) {
        const struct chunk chunk = {round, distance, peer,
                                    (int)min64(CHUNK_BYTES, bytes - round * CHUNK_BYTES), piece};
        TRY(outgoing ? APPEND(order->out, chunk) : APPEND(order->in, chunk));
    }
    return WEFFT_OK;
}

wefft_status pipeline_prepare(const struct team *team, const struct transport *transport,
                              struct chunk_order *order)
{
    for (size_t i = 0; i < transport->sends.count; i++)
        TRY(cut_piece(team, true, transport->sends.at[i].peer, transport->sends.at[i].bytes, i,
                      order));
    for (size_t i = 0; i < transport->receives.count; i++)
        TRY(cut_piece(team, false, transport->receives.at[i].peer, transport->receives.at[i].bytes,
                      i, order));
    if (order->out.at) qsort(order->out.at, order->out.count, sizeof(struct chunk), compare_chunks);
    if (order->in.at) qsort(order->in.at, order->in.count, sizeof(struct chunk), compare_chunks);
    return WEFFT_OK;
}

void pipeline_free(struct chunk_order *order)
{
    free(order->out.at);
    free(order->in.at);
}

struct active_chunk {
    const struct chunk *chunk;
    const struct staged_route *route;
    struct message message;
    struct event *transfer;
};

struct pipeline {
    const struct fabric *fabric;
    struct runtime *runtime;
    const struct staged_exchange *exchange;
    wefft_status status;
};

/* Starts something that the next stage must wait for. */
typedef void stage(struct pipeline *pipeline, struct active_chunk *active);

enum { MOST_STAGES = 4 };

/* One direction. Chunks go through each stage in order, and the last stage frees their slot. */
struct direction {
    stage *stages[MOST_STAGES];
    int stage_count;
    const struct chunk *chunks;
    size_t chunk_count, begun[MOST_STAGES];
    struct active_chunk active[RING_SLOTS];
};

static void note(struct pipeline *pipeline, wefft_status status)
{
    THEN(pipeline->status, status);
}

static void download(struct pipeline *pipeline, struct active_chunk *active)
{
    if (pipeline->status != WEFFT_OK) return;
    const struct staged_exchange *exchange = pipeline->exchange;
    const struct send *send = &exchange->transport->sends.at[active->chunk->piece];
    const int64_t first = active->chunk->round * CHUNK_BYTES, bytes = active->chunk->bytes;
    const size_t pass = send->first_pass + (size_t)((first + bytes - 1) / send->pass_bytes);
    struct queue *queue = pipeline->fabric->downloads;
    struct runtime *runtime = pipeline->runtime;
    const struct transfer transfer = {
        .memory = exchange->outbox.memory,
        .offset = exchange->outbox.offset + send->offset + first,
        .width = bytes,
        .rows = 1,
        .host = ring_slot(&pipeline->fabric->outgoing, active->message.slot),
        .after = exchange->passed[pass]};
    THEN(pipeline->status, runtime->transfer(runtime, queue, &transfer, &active->transfer));
    THEN(pipeline->status, runtime->flush(runtime, queue));
}

static void send(struct pipeline *pipeline, struct active_chunk *active)
{
    note(pipeline, active->route->send(pipeline->fabric, &active->message));
}

static void receive(struct pipeline *pipeline, struct active_chunk *active)
{
    note(pipeline, active->route->receive(pipeline->fabric, &active->message));
}

static void upload(struct pipeline *pipeline, struct active_chunk *active)
{
    const struct staged_exchange *exchange = pipeline->exchange;
    const struct chunk *chunk = active->chunk;
    struct queue *queue = pipeline->fabric->uploads;
    THEN(pipeline->status,
         region_transfer(pipeline->runtime, queue, exchange->landing,
                         &exchange->transport->receives.at[chunk->piece].region,
                         chunk->round * CHUNK_BYTES, chunk->bytes, true,
                         (char *)active->route->find(pipeline->fabric, &active->message),
                         &active->transfer));
    ALSO(pipeline->status, pipeline->runtime->flush(pipeline->runtime, queue));
}

static void acknowledge(struct pipeline *pipeline, struct active_chunk *active)
{
    note(pipeline, active->route->acknowledge(pipeline->fabric, &active->message));
}

static void retire(struct pipeline *pipeline, struct active_chunk *active)
{
    (void)pipeline, (void)active;
}

/* Whether the chunk's transfer and messages are over, for better or worse. */
static bool is_over(struct pipeline *pipeline, struct active_chunk *active)
{
    if (active->transfer) {
        struct runtime *runtime = pipeline->runtime;
        bool over = true;
        THEN(pipeline->status, runtime->poll(runtime, active->transfer, &over));
        if (!over) return false;

        /* After a failure, only a wait starts the queue. */
        ALSO(pipeline->status, runtime->wait(runtime, active->transfer));
        runtime_drop_event(runtime, &active->transfer);
    }
    int complete = 0;
    struct message *message = &active->message;
    MPI_Status ignored[MOST_PACKETS];
    const int code = MPI_Testall(message->request_count, message->requests, &complete, ignored);
    THEN(pipeline->status, mpi_status(code, "MPI_Testall"));
    if (!complete && code == MPI_SUCCESS) return false;
    message->request_count = 0;
    return true;
}

static void activate(const struct pipeline *pipeline, const struct chunk *chunk, int slot,
                     struct active_chunk *active)
{
    const bool shared = fabric_route(pipeline->fabric, chunk->peer) == WEFFT_ROUTE_SHARED;
    *active = (struct active_chunk){
        .chunk = chunk,
        .route = shared ? &route_shared : &route_mpi,
        .message = {.peer = chunk->peer, .bytes = chunk->bytes, .slot = slot}};
}

static size_t retired(const struct direction *direction)
{
    return direction->begun[direction->stage_count - 1];
}

/* Begins one stage of one chunk, for each stage that can. Returns whether any could. */
static bool advance(struct pipeline *pipeline, struct direction *direction)
{
    bool moved = false;
    for (int s = direction->stage_count - 1; s >= 0; s--) {
        const size_t next = direction->begun[s];
        const int slot = (int)(next % RING_SLOTS);
        struct active_chunk *active = &direction->active[slot];
        if (s == 0) {
            if (next == direction->chunk_count || next == retired(direction) + RING_SLOTS) continue;
            activate(pipeline, &direction->chunks[next], slot, active);
        } else if (next == direction->begun[s - 1] || !is_over(pipeline, active)) {
            continue;
        }
        direction->stages[s](pipeline, active);
        direction->begun[s]++;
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

void pipeline_run(const struct fabric *fabric, const struct staged_exchange *exchange,
                  wefft_status *status)
{
    struct runtime *runtime = fabric->device->runtime;
    const struct chunk_order *order = exchange->order;
    struct pipeline pipeline = {fabric, runtime, exchange, *status};
    struct direction out = {.stages = {download, send, retire},
                            .stage_count = 3,
                            .chunks = order->out.at,
                            .chunk_count = order->out.count};
    struct direction in = {.stages = {receive, upload, acknowledge, retire},
                           .stage_count = 4,
                           .chunks = order->in.at,
                           .chunk_count = order->in.count};
    if (in.chunk_count > 0)
        THEN(pipeline.status,
             runtime->enqueue_wait(runtime, fabric->uploads, &exchange->vacated, 1));

    for (int idle = 0; retired(&out) < out.chunk_count || retired(&in) < in.chunk_count;) {
        const bool sent = advance(&pipeline, &out), received = advance(&pipeline, &in);
        idle = sent || received ? 0 : idle + (idle < PATIENT_POLLS);
        if (idle > 0) give_way(runtime, idle);
    }
    *status = pipeline.status;
}
