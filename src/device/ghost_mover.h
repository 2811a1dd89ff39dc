/* A halo's pieces made ready for a device: their kernel and their tables. */
#ifndef WEFFT_DEVICE_GHOST_MOVER_H
#define WEFFT_DEVICE_GHOST_MOVER_H

#include "device/launch.h"

struct ghost_mover {
    struct runtime *runtime;
    struct kernel *kernel;
    struct memory *pieces, *groups; /* for the caller to free, even after a failure */
    int64_t items;
};

/* Does nothing for a schedule that has no such pieces. */
wefft_status ghost_mover_prepare(struct device *device, const struct kernel_config *config,
                                 const struct schedule *schedule, struct ghost_mover *mover);

/* `done` may be NULL. */
wefft_status ghost_mover_enqueue(const struct ghost_mover *mover, const struct ghost_launch *launch,
                                 const struct kernel_args *args, struct event **done);

#endif
