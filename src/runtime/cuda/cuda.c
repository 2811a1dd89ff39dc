#include "runtime/cuda/cuda.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "kernels/sources.h"
#include "runtime/cuda/internal.h"

#define ASK(what, ...) TRY(cuda_status(cuda_driver.what(__VA_ARGS__), #what))

/* The handles up to this one stand for default streams, which every context has. */
enum { PER_THREAD_STREAM = 2 };

static wefft_status retain_primary(struct cuda *cuda)
{
    ASK(cuDevicePrimaryCtxRetain, &cuda->context, cuda->gpu);
    cuda->retains_primary = true;
    return WEFFT_OK;
}

static wefft_status find_context(struct cuda *cuda)
{
    struct queue *stream = cuda->runtime.queue;
    struct cuda_context *of_stream = NULL;
    ASK(cuCtxGetCurrent, &cuda->context);
    if ((uintptr_t)stream > PER_THREAD_STREAM) {
        if (cuda_driver.cuStreamGetCtx(stream, &of_stream) != 0)
            return FAIL(WEFFT_INVALID, "stream is not a valid CUDA stream");
        if (cuda->context && cuda->context != of_stream)
            return FAIL(WEFFT_INVALID,
                        "stream does not belong to the current CUDA device or context");
        cuda->context = of_stream;
    }
    if (cuda->context)
        return CUDA_DO(&cuda->runtime, "asking for the GPU", cuCtxGetDevice, &cuda->gpu);
    ASK(cuDeviceGet, &cuda->gpu, 0);
    return retain_primary(cuda);
}

static wefft_status describe(struct cuda *cuda)
{
    struct device_info *info = &cuda->runtime.info;
    size_t total = 0;
    int local = 0, items = 0;
    ASK(cuDeviceGetName, info->name, sizeof info->name, cuda->gpu);
    ASK(cuDeviceGetPCIBusId, info->address, sizeof info->address, cuda->gpu);
    ASK(cuDeviceTotalMem, &total, cuda->gpu);
    ASK(cuDeviceGetAttribute, &local, CUDA_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
        cuda->gpu);
    ASK(cuDeviceGetAttribute, &items, CUDA_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, cuda->gpu);
    ASK(cuDeviceGetAttribute, &cuda->max_pitch, CUDA_DEVICE_ATTRIBUTE_MAX_PITCH, cuda->gpu);
    for (char *digit = info->address; *digit; digit++)
        *digit = (char)tolower(*digit);
    info->has_double = info->constants_by_value = info->builds_in_parallel = true;
    info->memory_bytes = info->promised_buffer = (int64_t)total;
    info->local_bytes = local;
    info->max_items = items;
    return WEFFT_OK;
}

/* What NVRTC builds depends on nothing but itself and its target. */
static wefft_status find_compiler(struct cuda *cuda)
{
    enum { HOPPER = 9, FIRST_TO_CAPTURE_OVERLAPS = 12030, TESTED_NVRTC = 13 };
    int version = 0, major = 0, minor = 0;
    ASK(cuDriverGetVersion, &version);
    ASK(cuDeviceGetAttribute, &major, CUDA_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, cuda->gpu);
    ASK(cuDeviceGetAttribute, &minor, CUDA_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, cuda->gpu);
    TRY(nvrtc_open(version / 1000, 10 * major + minor, &cuda->nvrtc));
    const struct nvrtc *nvrtc = &cuda->nvrtc;
    const int parts[] = {nvrtc->major, nvrtc->minor, nvrtc->target, nvrtc->native};
    cuda->runtime.info.identity = hash_bytes(HASH_SEED, parts, sizeof parts);
    cuda->runtime.info.tested = nvrtc->major == TESTED_NVRTC;
    cuda->runtime.info.groups_may_wait = major == HOPPER && nvrtc->target / 10 == HOPPER;
    cuda->overlaps_launches = nvrtc->target / 10 >= HOPPER && version >= FIRST_TO_CAPTURE_OVERLAPS;
    return WEFFT_OK;
}

static int count_gpus(void)
{
    int count = 0;
    cuda_driver.cuDeviceGetCount(&count);
    return count;
}

static void close_runtime(struct runtime *self)
{
    struct cuda *cuda = cuda_of(self);
    self->free_queue(self, cuda->side);
    nvrtc_close(&cuda->nvrtc);
    if (cuda->retains_primary) cuda_driver.cuDevicePrimaryCtxRelease(cuda->gpu);
    free(cuda->mappings.at);
    free(cuda);
}

/* MPI keeps streams and events of the context until it ends, so from now on that must not. */
static bool enter(struct runtime *self)
{
    cuda_of(self)->retains_primary = false;
    return cuda_driver.cuCtxPushCurrent(cuda_of(self)->context) == 0;
}

static void leave(struct runtime *self)
{
    (void)self;
    cuda_pop_context(0);
}

static wefft_status start(void *queue, struct cuda **cuda)
{
    TRY(cuda_start());
    *cuda = calloc(1, sizeof **cuda);
    if (!*cuda) return OUT_OF_HOST_MEMORY();
    struct runtime *self = &(*cuda)->runtime;
    *self = (struct runtime){.info = {WEFFT_CUDA, source_cuda, .memory_is_address = true},
                             .queue = queue,
                             .close = close_runtime,
                             .count_gpus = count_gpus,
                             .enter = enter,
                             .leave = leave};
    cuda_add_memory(self);
    cuda_add_sharing(self);
    cuda_add_queues(self);
    cuda_add_kernels(self);
    return WEFFT_OK;
}

static wefft_status complete(struct cuda *cuda, wefft_status status, struct runtime **runtime)
{
    struct runtime *self = &cuda->runtime;
    THEN(status, self->create_queue(self, &cuda->side));
    if (status == WEFFT_OK)
        *runtime = self;
    else
        close_runtime(self);
    return status;
}

wefft_status cuda_open(void *queue, struct local_rank local, bool *fell_back,
                       struct runtime **runtime)
{
    struct cuda *cuda = NULL;
    (void)local;
    *fell_back = false;
    TRY(start(queue, &cuda));
    wefft_status status = find_context(cuda);
    THEN(status, cuda->runtime.check_live(&cuda->runtime));
    THEN(status, describe(cuda));
    THEN(status, find_compiler(cuda));
    return complete(cuda, status, runtime);
}

/* Its queue is not the default stream, on which the host program may have work of its own. */
wefft_status cuda_open_beside(int gpu, struct runtime **runtime)
{
    struct cuda *cuda = NULL;
    TRY(start(NULL, &cuda));
    cuda->gpu = gpu;
    TRY(complete(cuda, retain_primary(cuda), runtime));
    cuda->runtime.queue = cuda->side;
    return WEFFT_OK;
}
