/* A pass made ready for a device: its kernel and its tables. */
#ifndef WEFFT_DEVICE_LAUNCH_H
#define WEFFT_DEVICE_LAUNCH_H

#include "device/device.h"
#include "plan/schedule.h"

/* Where an array starts. */
struct place {
    cl_mem memory;
    int64_t offset; /* in bytes */
};

struct ports {
    struct place in, out; /* a scatter's `out` is the outbox */
    struct place peer[MAX_DIRECT];
};

struct launch {
    const struct pass *pass;
    const struct engine *engine;
    cl_kernel kernel;
    cl_mem nest, roots, twiddles, targets;
};

/* `engine` and `step` must outlive the launch. Free it even if this fails. */
wefft_status launch_prepare(struct device *device, const struct engine *engine,
                            const struct step *step, const struct pass *pass,
                            struct launch *launch);
void launch_free(struct launch *launch);

/* `event` may be NULL. */
wefft_status launch_enqueue(const struct device *device, const struct launch *launch,
                            const struct ports *ports, cl_event *event);

#endif
