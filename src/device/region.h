/* Transfers between the host and a region of a device buffer. */
#ifndef WEFFT_DEVICE_REGION_H
#define WEFFT_DEVICE_REGION_H

#include "device/launch.h"

/* Enqueues the upload of the region's bytes from `first` on, which lie packed on the host. `event`
 * marks the end of it; it is also set on failure if some part is under way. */
wefft_status region_upload(cl_command_queue queue, struct place place, const struct region *region,
                           int64_t first, int64_t bytes, const char *host, cl_event *event);

/* Enqueues the transfer of a whole region, to or from host memory that is laid out alike. */
wefft_status region_mirror(cl_command_queue queue, cl_mem memory, const struct region *region,
                           bool up, char *host);

#endif
