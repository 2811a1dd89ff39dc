/* Transfers between a caller's host array and the device, in chunks, through pinned memory. One
 * core copies far more slowly than a bus can carry, so each slot of the ring has a thread of its
 * own. */
#ifndef WEFFT_EXCHANGE_FERRY_H
#define WEFFT_EXCHANGE_FERRY_H

#include "device/region.h"
#include "exchange/ring.h"

struct ferry {
    struct ring ring;
    cl_command_queue queue; /* not the device's, so that passes can run meanwhile */
};

/* Does nothing to a ferry that is open. Close it even if this fails. */
wefft_status ferry_open(const struct device *device, struct ferry *ferry);
void ferry_close(const struct device *device, struct ferry *ferry);

/* Moves a region to or from host memory that is laid out alike, and waits for that. The device must
 * be done with the region. */
wefft_status ferry_move(const struct ferry *ferry, cl_mem memory, const struct region *region,
                        bool up, char *host);

#endif
