/* Transfers between packed bytes on the host and a region of a device buffer. */
#ifndef WEFFT_DEVICE_REGION_H
#define WEFFT_DEVICE_REGION_H

#include "device/launch.h"

/* Enqueues the upload of the region's bytes from `first` on. `event` marks the end of it; it is
 * also set on failure if some part is under way. */
wefft_status region_upload(cl_command_queue queue, struct place place, const struct region *region,
                           int64_t first, int64_t bytes, const char *host, cl_event *event);

#endif
