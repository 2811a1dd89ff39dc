#include "execute/host_transfer.h"

#include <pthread.h>
#include <stdio.h>

#include "base/integer.h"

wefft_status host_transfer_open(struct runtime *runtime, struct host_transfer *transfer)
{
    transfer->runtime = runtime;
    if (!transfer->ring.bytes) TRY(ring_open(runtime, -1, &transfer->ring));
    return transfer->queue ? WEFFT_OK : runtime->create_queue(runtime, &transfer->queue);
}

void host_transfer_close(struct host_transfer *transfer)
{
    struct runtime *runtime = transfer->runtime;
    if (!runtime) return;
    runtime->free_queue(runtime, transfer->queue);
    runtime->unpin(runtime, transfer->ring);
    *transfer = (struct host_transfer){0};
}

/* One slot's part of a transfer: every RING_CHUNKS-th chunk. */
struct worker {
    const struct host_transfer *transfer;
    struct memory *memory;
    const struct region *region;
    char *host;
    pthread_t thread;
    int slot;
    wefft_status status;
    bool up, threaded;
    char message[200]; /* a failure's text stays with its thread */
};

static wefft_status move_chunk(const struct worker *worker, int64_t first, int64_t bytes)
{
    const struct region *region = worker->region;
    const struct place place = {.memory = worker->memory};
    char *slot = worker->transfer->ring.bytes + (size_t)worker->slot * CHUNK_BYTES;
    struct runtime *runtime = worker->transfer->runtime;
    struct event *moved = NULL;
    if (worker->up) region_pack(region, first, bytes, true, worker->host, slot);
    wefft_status status = region_transfer(runtime, worker->transfer->queue, place, region, first,
                                          bytes, worker->up, slot, &moved);
    if (moved) ALSO(status, runtime->wait(runtime, moved));
    runtime->free_event(runtime, moved);
    if (status == WEFFT_OK && !worker->up)
        region_pack(region, first, bytes, false, worker->host, slot);
    return status;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    const int64_t all = region_bytes(worker->region);
    for (int64_t first = (int64_t)worker->slot * CHUNK_BYTES; first < all; first += RING_BYTES)
        THEN(worker->status, move_chunk(worker, first, min64(CHUNK_BYTES, all - first)));
    if (worker->status != WEFFT_OK)
        snprintf(worker->message, sizeof worker->message, "%s", error_text());
    return NULL;
}

wefft_status host_transfer_move(const struct host_transfer *transfer, struct memory *memory,
                                const struct region *region, bool up, char *host)
{
    struct worker workers[RING_CHUNKS];
    const int slots = (int)min64(RING_CHUNKS, ceil_div(region_bytes(region), CHUNK_BYTES));
    for (int slot = 0; slot < slots; slot++) {
        struct worker *worker = &workers[slot];
        *worker = (struct worker){
            .transfer = transfer, .memory = memory, .region = region, .slot = slot, .up = up};
        worker->host = host;
        worker->threaded = slot > 0 && pthread_create(&worker->thread, NULL, work, worker) == 0;
    }
    wefft_status status = WEFFT_OK;
    for (struct worker *worker = workers; worker < workers + slots; worker++) {
        if (worker->threaded)
            pthread_join(worker->thread, NULL);
        else
            work(worker);
        if (worker->status != WEFFT_OK) THEN(status, FAIL(worker->status, "%s", worker->message));
    }
    return status;
}
