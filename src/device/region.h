/* Transfers between the host and a region of a device buffer. */
#ifndef WEFFT_DEVICE_REGION_H
#define WEFFT_DEVICE_REGION_H

#include "device/device.h"
#include "problem/box.h"

/* Enqueues the transfer of the region's bytes from `first` on, which lie packed on the host.
 * `done` marks the end of it; it is also set on failure if some part is under way. */
wefft_status region_transfer(struct runtime *runtime, struct queue *queue, struct place place,
                             const struct region *region, int64_t first, int64_t bytes, bool up,
                             char *packed, struct event **done);

/* Copies the same bytes from a host array that holds the region to `packed`, or back. */
void region_pack(const struct region *region, int64_t first, int64_t bytes, bool packing,
                 char *array, char *packed);

#endif
