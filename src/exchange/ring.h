/* A ring of pinned host memory, through which staged pieces pass in chunks. */
#ifndef WEFFT_EXCHANGE_RING_H
#define WEFFT_EXCHANGE_RING_H

#include "device/device.h"

enum { RING_SLOTS = 4, CHUNK_BYTES = 4 << 20, RING_BYTES = RING_SLOTS * CHUNK_BYTES };

struct ring {
    cl_mem memory;
    char *bytes;
};

/* On the shared memory of `descriptor`, or on memory of its own if that is -1. */
wefft_status ring_open(const struct device *device, int descriptor, struct ring *ring);
void ring_close(const struct device *device, struct ring *ring);

static inline char *ring_slot(const struct ring *ring, int slot)
{
    return ring->bytes + (size_t)slot * CHUNK_BYTES;
}

#endif
