#include "exchange/staged.h"

#include <unistd.h>

#include "exchange/sharing.h"

static wefft_status open_queue(const struct device *device, cl_command_queue *queue)
{
    cl_int code = CL_SUCCESS;
    *queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    return opencl_status(code, "creating a queue for transfers");
}

wefft_status staged_open(struct fabric *fabric, bool may_share)
{
    const struct device *device = fabric->device;
    int64_t bytes = RING_BYTES;
    int descriptor = may_share ? sharing_host.create(device, &bytes) : -1;
    if (descriptor >= 0 && ring_open(device, descriptor, &fabric->outgoing) != WEFFT_OK) {
        close(descriptor);
        descriptor = -1;
    }
    wefft_status status = descriptor >= 0 ? WEFFT_OK : ring_open(device, -1, &fabric->outgoing);
    THEN(status, ring_open(device, -1, &fabric->incoming));
    THEN(status, open_queue(device, &fabric->downloads));
    THEN(status, open_queue(device, &fabric->uploads));
    status = team_agree(&fabric->all, status);
    THEN(status,
         team_agree(&fabric->all, may_share ? route_shared_open(fabric, descriptor) : WEFFT_OK));
    if (descriptor >= 0) close(descriptor);
    return status;
}

void staged_close(struct fabric *fabric)
{
    if (fabric->downloads) clReleaseCommandQueue(fabric->downloads);
    if (fabric->uploads) clReleaseCommandQueue(fabric->uploads);
    for (int i = 0; fabric->neighbours && i < fabric->node.size; i++)
        ring_close(fabric->device, &fabric->neighbours[i].ring);
    ring_close(fabric->device, &fabric->outgoing);
    ring_close(fabric->device, &fabric->incoming);
}
