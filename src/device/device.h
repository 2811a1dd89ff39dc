/* One rank's device: its runtime, what its kernels are made for, and those that have been built. */
#ifndef WEFFT_DEVICE_DEVICE_H
#define WEFFT_DEVICE_DEVICE_H

#include "base/list.h"
#include "runtime/runtime.h"
#include "tuning/config.h"

struct built_kernel {
    uint64_t key;
    struct kernel *kernel;
};

struct device {
    struct runtime *runtime;
    struct device_limits limits;
    struct kernel_config config[2]; /* by wefft_precision */
    LIST(struct built_kernel) kernels;
    int64_t cache_bytes; /* the limit of the cache on disk */
};

/* Where an array starts. */
struct place {
    struct memory *memory;
    int64_t offset;      /* in bytes */
    struct memory *imag; /* the second plane, if it has one */
    int64_t imag_offset;
};

/* Completes a device whose runtime is open. Close it even if this fails; that closes the runtime.
 */
wefft_status device_configure(struct device *device);
void device_close(struct device *device);

/* The most that one buffer can hold, as far as that concerns one of `wanted` bytes. */
int64_t device_largest_buffer(const struct device *device, int64_t wanted);

/* If a new buffer is larger than the driver has promised, proves that all of it is there. */
wefft_status device_prove_buffer(const struct device *device, struct memory *memory, int64_t bytes);

wefft_status device_allocate(const struct device *device, int64_t bytes, struct memory **memory);

/* Nothing if `bytes` is 0. */
wefft_status device_copy(const struct device *device, struct place from, struct place to,
                         int64_t bytes);

/* From the start of `memory`, after all that is in the queue. Waits for it. */
wefft_status device_read(const struct device *device, struct memory *memory, void *host,
                         int64_t bytes);

/* Waits for the queue, and leaves the thread's message alone: for clearing up. */
void device_drain(const struct device *device);

#endif
