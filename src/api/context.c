/* Contexts, and the buffers that belong to them. */
#include "execute/context.h"

#include "api/check_execution.h"
#include "api/handles.h"
#include "api/sized.h"
#include "base/text.h"
#include "exchange/launcher.h"
#include "exchange/peer_buffers.h"
#include "exchange/routes.h"
#include "runtime/cuda/cuda.h"
#include "runtime/opencl/opencl.h"
#include "verify/verdict.h"
#include "wefft.h"

wefft_status wefft_local_rank(MPI_Comm comm, int *rank)
{
    struct communicator all, node = {.comm = MPI_COMM_NULL};
    struct local_rank local = {0};
    TRY(fork_check());
    wefft_status status = communicator_duplicate(comm, &all);
    THEN(status, communicator_agree(&all, rank ? WEFFT_OK : FAIL(WEFFT_INVALID, "rank is NULL")));
    THEN(status, communicator_of_node(&all, &node));
    THEN(status, launcher_local_rank(&node, &local));
    if (rank) *rank = local.rank;
    communicator_free(&node);
    communicator_free(&all);
    return status;
}

wefft_status wefft_context_create_on(MPI_Comm comm, wefft_runtime runtime, void *stream,
                                     wefft_context **context)
{
    wefft_status status = context ? WEFFT_OK : FAIL(WEFFT_INVALID, "context is NULL");
    if (context) *context = NULL;
    TRY(fork_check());
    fork_watch();
    if (runtime != WEFFT_OPENCL && runtime != WEFFT_CUDA)
        status = FAIL(WEFFT_INVALID, "runtime is %d, which is not a wefft_runtime", (int)runtime);
    runtime_opener *open = runtime == WEFFT_CUDA ? cuda_open : opencl_open;
    wefft_context *made = NULL;
    TRY(context_create(comm, open, stream, status, &made));
    status = verdict_require(made, open);
    if (status == WEFFT_OK && context)
        *context = made;
    else
        context_destroy(made);
    return status;
}

wefft_status wefft_context_create(MPI_Comm comm, cl_command_queue queue, wefft_context **context)
{
    return wefft_context_create_on(comm, WEFFT_OPENCL, queue, context);
}

void wefft_context_destroy(wefft_context *context)
{
    if (is_usable(context)) context_destroy(context);
}

wefft_runtime wefft_context_runtime(const wefft_context *context)
{
    return context ? context->device.runtime->info.kind : WEFFT_OPENCL;
}

cl_command_queue wefft_context_queue(const wefft_context *context)
{
    return context && wefft_context_runtime(context) == WEFFT_OPENCL
               ? (cl_command_queue)context->device.runtime->queue
               : NULL;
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
    if (rank < 0 || rank >= context->transport.all.size)
        return FAIL(WEFFT_INVALID, "rank is %d, but there are %d ranks", rank,
                    context->transport.all.size);
    *route = routes_route(&context->transport, rank);
    return WEFFT_OK;
}

const char *wefft_context_way(const wefft_context *context, int rank)
{
    const bool exists = context && rank >= 0 && rank < context->transport.all.size;
    return exists ? routes_method(&context->transport, rank) : NULL;
}

wefft_status wefft_context_machine_sized(const wefft_context *context, wefft_machine *machine,
                                         size_t machine_size)
{
    if (!context) return FAIL(WEFFT_INVALID, "context is NULL");
    const wefft_machine ours = routes_machine(&context->transport);
    return sized_write("machine", &ours, sizeof ours, machine, machine_size);
}

wefft_status wefft_finish(wefft_context *context)
{
    TRY(check_handle(context, "context"));
    return context_finish(context);
}

/* ---- Buffers ---- */

static wefft_status check_buffer_request(const struct device *device, wefft_runtime kind,
                                         size_t bytes, bool has_result)
{
    struct runtime *runtime = device->runtime;
    if (!has_result)
        return FAIL(WEFFT_INVALID, "%s is NULL", kind == WEFFT_CUDA ? "pointer" : "buffer");
    TRY(check_runtime(runtime, kind));
    if (bytes == 0) return FAIL(WEFFT_INVALID, "bytes is 0");
    const int64_t largest =
        device_largest_buffer(device, bytes > INT64_MAX ? INT64_MAX : (int64_t)bytes);
    if (bytes > (size_t)largest)
        return FAIL(WEFFT_NO_MEMORY,
                    "%zu bytes are more than the %s that one buffer of %s can hold", bytes,
                    text_of_size(largest).text, runtime->info.name);
    return runtime->check_live(runtime);
}

static wefft_status create_buffer(wefft_context *context, wefft_runtime kind, size_t bytes,
                                  bool has_result, struct peer_buffer *made)
{
    TRY(check_handle(context, "context"));
    TRY(communicator_agree(&context->transport.all,
                           check_buffer_request(&context->device, kind, bytes, has_result)));
    return peer_buffer_create(&context->transport, (int64_t)bytes, made);
}

wefft_status wefft_buffer_create(wefft_context *context, size_t bytes, cl_mem *buffer)
{
    struct peer_buffer made = {0};
    const wefft_status status = create_buffer(context, WEFFT_OPENCL, bytes, buffer != NULL, &made);
    if (buffer) *buffer = (cl_mem)made.own;
    return status;
}

wefft_status wefft_malloc(wefft_context *context, size_t bytes, void **pointer)
{
    struct peer_buffer made = {0};
    const wefft_status status = create_buffer(context, WEFFT_CUDA, bytes, pointer != NULL, &made);
    if (pointer) *pointer = made.own;
    return status;
}

void wefft_free(wefft_context *context, void *pointer)
{
    const struct peer_buffer *found =
        is_usable(context) ? peer_buffer_find(&context->transport, pointer) : NULL;
    if (found) peer_buffer_destroy(&context->transport, found->number);
}

void wefft_buffer_destroy(wefft_context *context, cl_mem buffer)
{
    wefft_free(context, buffer);
}
