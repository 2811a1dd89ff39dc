/* A ring of pinned host memory, through which staged pieces pass in chunks. */
#ifndef WEFFT_DEVICE_RING_H
#define WEFFT_DEVICE_RING_H

#include "runtime/runtime.h"

enum { RING_SLOTS = 4, CHUNK_BYTES = 4 << 20, RING_BYTES = RING_SLOTS * CHUNK_BYTES };

/* On the shared memory of `descriptor`, or on memory of its own if that is -1. */
static inline wefft_status ring_open(struct runtime *runtime, int descriptor, struct pinned *ring)
{
    return runtime->pin(runtime, descriptor, RING_BYTES, ring);
}

static inline char *ring_slot(const struct pinned *ring, int slot)
{
    return ring->bytes + (size_t)slot * CHUNK_BYTES;
}

#endif
