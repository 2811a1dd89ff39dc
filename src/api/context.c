/* Contexts, and the buffers that belong to them. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "base/text.h"
#include "device/choose.h"
#include "exchange/launcher.h"

static wefft_status read_verbosity(bool *verbose)
{
    const char *text = text_from_environment("WEFFT_VERBOSE");
    *verbose = text && strcmp(text, "1") == 0;
    if (!text || *verbose || strcmp(text, "0") == 0) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "WEFFT_VERBOSE is \"%s\"; it takes 0 or 1", text);
}

/* Collective over the node. */
static wefft_status open_device(wefft_context *context, cl_command_queue queue, bool *fell_back)
{
    int local_rank = 0, local_ranks = 0;
    TRY(launcher_local_rank(&context->fabric.node, &local_rank, &local_ranks));
    TRY(read_verbosity(&context->verbose));
    if (queue) return device_open(queue, &context->device);
    TRY(choose_queue(local_rank, local_ranks, &queue, fell_back));
    const wefft_status status = device_open(queue, &context->device);
    clReleaseCommandQueue(queue);
    return status;
}

/* Collective. Speaks once in the life of the process. */
static wefft_status report_fallback(const wefft_context *context, bool fell_back)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    const struct team *all = &context->fabric.all;
    int count = fell_back;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, all->comm));
    if (count > 0 && all->rank == 0 && !atomic_flag_test_and_set(&said))
        fprintf(stderr,
                "wefft: %d of %d ranks found no GPU and run on the CPU "
                "(WEFFT_DEVICE=cpu accepts that; WEFFT_DEVICE=gpu makes it an error)\n",
                count, all->size);
    return WEFFT_OK;
}

static wefft_status open_context(wefft_context *context, cl_command_queue queue)
{
    struct fabric *fabric = &context->fabric;
    bool fell_back = false;
    wefft_status status = team_of_node(&fabric->all, &fabric->node);
    THEN(status, open_device(context, queue, &fell_back));
    THEN(status, recall_from_environment(context));
    TRY(team_agree(&fabric->all, status));
    TRY(report_fallback(context, fell_back));
    return fabric_open(fabric);
}

wefft_status wefft_context_create(MPI_Comm comm, cl_command_queue queue, wefft_context **context)
{
    struct team all;
    wefft_context *made = NULL;
    if (context) *context = NULL;
    wefft_status status = team_duplicate(comm, &all);
    if (status == WEFFT_OK) {
        made = calloc(1, sizeof *made);
        if (!context) status = FAIL(WEFFT_INVALID, "context is NULL");
        status = team_agree(&all, made ? status : OUT_OF_HOST_MEMORY());
    }
    if (status != WEFFT_OK) {
        free(made);
        team_free(&all);
        return status;
    }
    made->fabric = (struct fabric){.device = &made->device, .all = all};
    status = open_context(made, queue);
    if (status == WEFFT_OK)
        *context = made;
    else
        wefft_context_destroy(made);
    return status;
}

void wefft_context_destroy(wefft_context *context)
{
    if (!context) return;
    while (context->plans)
        wefft_plan_destroy(context->plans);
    if (context->device.queue) clFinish(context->device.queue);
    wefft_wisdom_forget(context);
    ferry_close(&context->device, &context->ferry);
    fabric_close(&context->fabric);
    device_close(&context->device);
    int finalized = 0;
    if (MPI_Finalized(&finalized) == MPI_SUCCESS && !finalized) {
        team_free(&context->fabric.node);
        team_free(&context->fabric.all);
    }
    free(context);
}

cl_command_queue wefft_context_queue(const wefft_context *context)
{
    return context ? context->device.queue : NULL;
}

const char *wefft_context_device_name(const wefft_context *context)
{
    return context ? context->device.name : NULL;
}

const char *wefft_context_device_address(const wefft_context *context)
{
    return context ? context->device.address : NULL;
}

int wefft_context_gpu_count(const wefft_context *context)
{
    return context ? choose_gpu_count() : 0;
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
    return team_agree(&context->fabric.all, device_wait(&context->device));
}

static wefft_status check_buffer_request(const struct device *device, size_t bytes, cl_mem *buffer)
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
    struct reachable made;
    if (!context) return FAIL(WEFFT_INVALID, "context is NULL");
    TRY(team_agree(&context->fabric.all, check_buffer_request(&context->device, bytes, buffer)));
    TRY(direct_allocate(&context->fabric, (int64_t)bytes, &made));
    *buffer = made.own;
    return WEFFT_OK;
}

void wefft_buffer_destroy(wefft_context *context, cl_mem buffer)
{
    const struct reachable *found = context ? direct_find(&context->fabric, buffer) : NULL;
    if (found) direct_free(&context->fabric, found->number);
}
