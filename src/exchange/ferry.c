#include "exchange/ferry.h"

#include <pthread.h>
#include <stdio.h>

#include "base/integer.h"

wefft_status ferry_open(const struct device *device, struct ferry *ferry)
{
    cl_int code = CL_SUCCESS;
    if (!ferry->ring.memory) TRY(ring_open(device, -1, &ferry->ring));
    if (!ferry->queue) ferry->queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    return opencl_status(code, "creating a queue for host arrays");
}

void ferry_close(const struct device *device, struct ferry *ferry)
{
    if (ferry->queue) clReleaseCommandQueue(ferry->queue);
    ferry->queue = NULL;
    ring_close(device, &ferry->ring);
}

/* One slot's part of a transfer: every RING_SLOTS-th chunk. */
struct crossing {
    const struct ferry *ferry;
    cl_mem memory;
    const struct region *region;
    char *host;
    pthread_t thread;
    int slot;
    wefft_status status;
    bool up, threaded;
    char message[200]; /* a failure's text stays with its thread */
};

static wefft_status move_chunk(const struct crossing *crossing, int64_t first, int64_t bytes)
{
    const struct region *region = crossing->region;
    const struct place place = {.memory = crossing->memory};
    char *slot = ring_slot(&crossing->ferry->ring, crossing->slot);
    cl_event moved = NULL;
    if (crossing->up) region_pack(region, first, bytes, true, crossing->host, slot);
    wefft_status status = region_transfer(crossing->ferry->queue, place, region, first, bytes,
                                          crossing->up, slot, &moved);
    const cl_int code = moved ? clWaitForEvents(1, &moved) : CL_SUCCESS;
    opencl_drop_event(&moved);
    THEN(status, opencl_status(code, "a transfer to or from the host"));
    if (status == WEFFT_OK && !crossing->up)
        region_pack(region, first, bytes, false, crossing->host, slot);
    return status;
}

static void *cross(void *argument)
{
    struct crossing *crossing = argument;
    const int64_t all = region_bytes(crossing->region);
    for (int64_t first = (int64_t)crossing->slot * CHUNK_BYTES; first < all; first += RING_BYTES)
        THEN(crossing->status, move_chunk(crossing, first, min64(CHUNK_BYTES, all - first)));
    if (crossing->status != WEFFT_OK)
        snprintf(crossing->message, sizeof crossing->message, "%s", error_text());
    return NULL;
}

wefft_status ferry_move(const struct ferry *ferry, cl_mem memory, const struct region *region,
                        bool up, char *host)
{
    struct crossing crossings[RING_SLOTS];
    const int slots = (int)min64(RING_SLOTS, ceil_div(region_bytes(region), CHUNK_BYTES));
    for (int slot = 0; slot < slots; slot++) {
        struct crossing *crossing = &crossings[slot];
        *crossing = (struct crossing){
            .ferry = ferry, .memory = memory, .region = region, .slot = slot, .up = up};
        crossing->host = host;
        crossing->threaded =
            slot > 0 && pthread_create(&crossing->thread, NULL, cross, crossing) == 0;
    }
    wefft_status status = WEFFT_OK;
    for (struct crossing *crossing = crossings; crossing < crossings + slots; crossing++) {
        if (crossing->threaded)
            pthread_join(crossing->thread, NULL);
        else
            cross(crossing);
        if (crossing->status != WEFFT_OK)
            THEN(status, FAIL(crossing->status, "%s", crossing->message));
    }
    return status;
}
