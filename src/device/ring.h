/* A ring of pinned host memory, through which data passes in chunks. */
#ifndef WEFFT_DEVICE_RING_H
#define WEFFT_DEVICE_RING_H

#include "plan/schedule/traffic.h"
#include "runtime/runtime.h"

enum { RING_BYTES = RING_CHUNKS * CHUNK_BYTES };

/* On the shared memory of `descriptor`, or on memory of its own if that is -1. */
static inline wefft_status ring_open(struct runtime *runtime, int descriptor, struct pinned *ring)
{
    return runtime->pin(runtime, descriptor, RING_BYTES, ring);
}

#endif
