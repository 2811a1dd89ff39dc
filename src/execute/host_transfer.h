/* Transfers between a caller's host array and the device, in chunks, through pinned memory. One
 * core copies far more slowly than a bus can carry, so each slot of the ring has a thread of its
 * own. */
#ifndef WEFFT_EXECUTE_HOST_TRANSFER_H
#define WEFFT_EXECUTE_HOST_TRANSFER_H

#include "device/region.h"
#include "device/ring.h"

struct host_transfer {
    struct runtime *runtime;
    struct pinned ring;
    struct queue *queue; /* not the device's, so that passes can run meanwhile */
};

/* Does nothing to one that is open. Close it even if this fails. */
wefft_status host_transfer_open(struct runtime *runtime, struct host_transfer *transfer);
void host_transfer_close(struct host_transfer *transfer);

/* Moves a region to or from host memory that is laid out alike, and waits for that. The device must
 * be done with the region. */
wefft_status host_transfer_move(const struct host_transfer *transfer, struct memory *memory,
                                const struct region *region, bool up, char *host);

#endif
