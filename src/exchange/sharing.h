/* Ways for a device to use memory that other processes use too. */
#ifndef WEFFT_EXCHANGE_SHARING_H
#define WEFFT_EXCHANGE_SHARING_H

#include "device/device.h"

/* Tells the memories of a node apart. */
struct memory_id {
    int64_t word[2];
};

struct sharing {
    /* Only devices with the same `memory` may import what one of them has created. */
    bool (*offered)(const struct device *device, struct memory_id *memory);

    /* Returns a descriptor of new memory, or -1. May round `bytes` up. */
    int (*create)(const struct device *device, int64_t *bytes);

    /* Returns a buffer on that memory, or NULL. The descriptor stays the caller's. */
    cl_mem (*import)(const struct device *device, int descriptor, int64_t bytes);

    /* Enqueues the acquisition or the release of an imported buffer. Each acquisition needs its
     * release before the buffer goes; a release too many does no harm. */
    cl_int (*hand_over)(struct device *device, bool acquire, cl_mem memory);
};

/* Host memory under CL_MEM_USE_HOST_PTR. Any device can import it, but only a CPU works on it in
 * place, and the specification does not promise even that. */
extern const struct sharing sharing_host;

/* Device memory that the CUDA driver exports, and cl_khr_external_memory_opaque_fd imports. */
extern const struct sharing sharing_nvidia;

#endif
