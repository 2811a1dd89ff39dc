/* Kernels, from the cache in memory, the cache on disk or the compiler. */
#ifndef WEFFT_DEVICE_PROGRAM_H
#define WEFFT_DEVICE_PROGRAM_H

#include "device/device.h"

/* The device owns the kernel, and all who ask for it share it. */
wefft_status program_kernel(struct device *device, const struct source *source,
                            struct kernel **kernel);

/* The same for a trial of what the device can do: a failure is an answer, and is remembered. */
wefft_status program_try_kernel(struct device *device, const struct source *source,
                                struct kernel **kernel);

enum { MOST_PREFETCHED = 16 };

/* Builds different kernels side by side, for program_kernel to find. That reports any failure. */
void program_prefetch(struct device *device, const struct source *sources, size_t count);

#endif
