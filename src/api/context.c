/* Contexts, and the buffers that belong to them. */
#include "execute/context.h"

#include "base/text.h"
#include "exchange/direct/peer_buffers.h"
#include "runtime/opencl/opencl.h"
#include "wefft.h"

wefft_status wefft_context_create(MPI_Comm comm, cl_command_queue queue, wefft_context **context)
{
    if (context) *context = NULL;
    return context_create(comm, opencl_open, queue,
                          context ? WEFFT_OK : FAIL(WEFFT_INVALID, "context is NULL"), context);
}

void wefft_context_destroy(wefft_context *context)
{
    if (context) context_destroy(context);
}

cl_command_queue wefft_context_queue(const wefft_context *context)
{
    return context ? (cl_command_queue)context->device.runtime->queue : NULL;
}

const char *wefft_context_device_name(const wefft_context *context)
{
    return context ? context->device.runtime->info.name : NULL;
}

const char *wefft_context_device_address(const wefft_context *context)
{
    return context ? context->device.runtime->info.address : NULL;
}

int wefft_context_gpu_count(const wefft_context *context)
{
    return context ? context->device.runtime->count_gpus() : 0;
}

wefft_status wefft_context_route(const wefft_context *context, int rank, wefft_route *route)
{
    if (!context || !route) return FAIL(WEFFT_INVALID, "%s is NULL", context ? "route" : "context");
    if (rank < 0 || rank >= context->fabric.all.size)
        return FAIL(WEFFT_INVALID, "rank is %d, but there are %d ranks", rank,
                    context->fabric.all.size);
    *route = fabric_route(&context->fabric, rank);
    return WEFFT_OK;
}

wefft_status wefft_finish(wefft_context *context)
{
    if (!context) return FAIL(WEFFT_INVALID, "context is NULL");
    return context_finish(context);
}

static wefft_status check_buffer_request(const struct device_info *device, size_t bytes,
                                         cl_mem *buffer)
{
    if (!buffer) return FAIL(WEFFT_INVALID, "buffer is NULL");
    *buffer = NULL;
    if (bytes == 0) return FAIL(WEFFT_INVALID, "bytes is 0");
    if (bytes > (size_t)device->largest_buffer)
        return FAIL(WEFFT_NO_MEMORY,
                    "%zu bytes are more than the %s that one buffer of %s can hold", bytes,
                    text_of_size(device->largest_buffer).text, device->name);
    return WEFFT_OK;
}

wefft_status wefft_buffer_create(wefft_context *context, size_t bytes, cl_mem *buffer)
{
    struct peer_buffer made;
    if (!context) return FAIL(WEFFT_INVALID, "context is NULL");
    TRY(team_agree(&context->fabric.all,
                   check_buffer_request(&context->device.runtime->info, bytes, buffer)));
    TRY(peer_buffer_create(&context->fabric, (int64_t)bytes, &made));
    *buffer = (cl_mem)made.own;
    return WEFFT_OK;
}

void wefft_buffer_destroy(wefft_context *context, cl_mem buffer)
{
    const struct peer_buffer *found =
        context ? peer_buffer_find(&context->fabric, (struct memory *)buffer) : NULL;
    if (found) peer_buffer_destroy(&context->fabric, found->number);
}
