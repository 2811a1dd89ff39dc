#include "exchange/ring.h"

#include "exchange/sharing.h"

/* Mapping a buffer is what pins its host memory. No kernel ever uses the buffer itself. */
wefft_status ring_open(const struct device *device, int descriptor, struct ring *ring)
{
    ring->memory = descriptor >= 0 ? sharing_host.import(device, descriptor, RING_BYTES)
                                   : clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR,
                                                    RING_BYTES, NULL, NULL);
    if (ring->memory)
        ring->bytes =
            clEnqueueMapBuffer(device->queue, ring->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               RING_BYTES, 0, NULL, NULL, NULL);
    if (ring->bytes) return WEFFT_OK;
    opencl_drop_memory(&ring->memory);
    return FAIL(WEFFT_NO_MEMORY, "cannot pin %d MiB of host memory", RING_BYTES >> 20);
}

void ring_close(const struct device *device, struct ring *ring)
{
    if (!ring->memory) return;
    clEnqueueUnmapMemObject(device->queue, ring->memory, ring->bytes, 0, NULL, NULL);
    clFinish(device->queue);
    opencl_drop_memory(&ring->memory);
    ring->bytes = NULL;
}
