/* Kernels, from the cache in memory, the cache on disk or the compiler. */
#ifndef WEFFT_DEVICE_PROGRAM_H
#define WEFFT_DEVICE_PROGRAM_H

#include "device/device.h"

enum { MOST_SOURCES = 16 };

struct recipe {
    const char *sources[MOST_SOURCES]; /* up to the first NULL */
    const char *options;
    const char *kernel;
    bool trial; /* of what the device can do: a failure is an answer, and is remembered */
};

/* The device owns the kernel, and all who ask for it share it: set every argument for each launch.
 */
wefft_status program_kernel(struct device *device, const struct recipe *recipe, cl_kernel *kernel);

struct argument {
    size_t size;
    const void *value;
};

#define ARGUMENT(variable) ((struct argument){sizeof(variable), &(variable)})
#define MEMORY_ARGUMENT(variable) ((struct argument){sizeof(cl_mem), &(variable)})

/* Sets the arguments, and enqueues `groups` work-groups of `items`. `event` may be NULL. */
wefft_status program_run(const struct device *device, cl_kernel kernel,
                         const struct argument *arguments, size_t argument_count, int64_t groups,
                         int64_t items, cl_event *event);

#endif
