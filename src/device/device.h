/* One rank's device: its queue, its limits and the programs that were built for it. */
#ifndef WEFFT_DEVICE_DEVICE_H
#define WEFFT_DEVICE_DEVICE_H

#include "base/list.h"
#include "device/opencl.h"
#include "plan/tile.h"

struct built_kernel {
    uint64_t key;
    cl_kernel kernel;
};

struct device {
    cl_command_queue queue;
    cl_context context;
    cl_device_id id;
    cl_platform_id platform;
    char name[128], *extensions;
    char address[40];  /* on the PCI bus; empty if it has none, or does not tell */
    uint64_t identity; /* a hash of the device's and the driver's names and versions */
    bool cpu, has_double;
    int64_t largest_buffer;
    struct engine engine[2]; /* by wefft_precision */
    LIST(struct built_kernel) kernels;
    bool stranded; /* closing the queue and the context could hang, so they are left open */
};

/* Retains `queue`. Close the device even if this fails. */
wefft_status device_open(cl_command_queue queue, struct device *device);
void device_close(struct device *device);

bool device_has_extension(const struct device *device, const char *name);

/* A buffer whose memory is really there: drivers put the allocation off until the first use. */
wefft_status device_allocate(struct device *device, int64_t bytes, cl_mem *memory);

/* A read-only copy of `data`. */
wefft_status device_table(const struct device *device, const void *data, size_t bytes,
                          cl_mem *memory);

wefft_status device_wait(const struct device *device);

#endif
