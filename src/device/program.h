/* Kernels, from the cache in memory, the cache on disk or the compiler. */
#ifndef WEFFT_DEVICE_PROGRAM_H
#define WEFFT_DEVICE_PROGRAM_H

#include <pthread.h>

#include "device/device.h"

/* The device owns the kernel, and all who ask for it share it. */
wefft_status program_kernel(struct device *device, const struct source *source,
                            struct kernel **kernel);

/* Builds a kernel on a thread of its own, for program_kernel to find after the join. That call is
 * left to report a failure. Set the first two fields, and zero the rest. */
struct program_job {
    struct device *device;
    struct source source;
    struct kernel *kernel;
    pthread_t thread;
    bool running;
};
void program_start(struct program_job *job);
void program_join(struct program_job *job);

#endif
