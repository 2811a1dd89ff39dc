/* GPUs and their contexts. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "stand_in.h"

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct cuda_context primary[MOST_GPUS] = {{0, false}, {1, false}, {2, false}, {3, false},
                                                 {4, false}, {5, false}, {6, false}, {7, false}};
static _Thread_local struct cuda_context *stack[8];
static _Thread_local int top;

bool lock(void)
{
    return pthread_mutex_lock(&mutex) == 0;
}

void unlock(const bool *locked)
{
    if (*locked) pthread_mutex_unlock(&mutex);
}

void *zeroed(size_t bytes)
{
    void *memory = calloc(bytes + 1, 1);
    if (!memory) abort();
    return memory;
}

int variable(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

int physical(int gpu)
{
    return gpu + variable("STAND_IN_FIRST_GPU", 0);
}

static int check_gpu(int gpu)
{
    return gpu >= 0 && gpu < variable("STAND_IN_GPUS", 1) && gpu < MOST_GPUS ? 0 : INVALID_DEVICE;
}

int cuInit(unsigned flags)
{
    return flags ? INVALID_VALUE : check_gpu(0) ? CUDA_ERR_NO_DEVICE : 0;
}

int cuDriverGetVersion(int *version)
{
    *version = 1000 * variable("STAND_IN_CUDA", 13);
    return 0;
}

int cuGetErrorName(int code, const char **name)
{
    *name = code == CUDA_ERR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY"
            : code == CUDA_ERR_NO_DEVICE   ? "CUDA_ERROR_NO_DEVICE"
                                           : NULL;
    return *name ? 0 : INVALID_VALUE;
}

int cuDeviceGetCount(int *count)
{
    *count = variable("STAND_IN_GPUS", 1);
    return 0;
}

int cuDeviceGet(int *gpu, int ordinal)
{
    *gpu = ordinal;
    return check_gpu(ordinal);
}

int cuDeviceGetUuid_v2(void *uuid, int gpu)
{
    memset(uuid, physical(gpu) + 1, 16);
    return check_gpu(gpu);
}

int cuDeviceGetName(char *name, int bytes, int gpu)
{
    snprintf(name, (size_t)bytes, "NVIDIA stand-in");
    return check_gpu(gpu);
}

int cuDeviceGetPCIBusId(char *address, int bytes, int gpu)
{
    snprintf(address, (size_t)bytes, "0000:%02X:00.0", 10 + physical(gpu));
    return check_gpu(gpu);
}

int cuDeviceTotalMem_v2(size_t *bytes, int gpu)
{
    *bytes = 1 << 30;
    return check_gpu(gpu);
}

int cuDeviceGetAttribute(int *value, int attribute, int gpu)
{
    const int capability = variable("STAND_IN_CAPABILITY", 90);
    switch (attribute) {
    case CUDA_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = MOST_ITEMS; break;
    case CUDA_DEVICE_ATTRIBUTE_MAX_PITCH: *value = MAX_PITCH; break;
    case CUDA_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = capability / 10; break;
    case CUDA_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = capability % 10; break;
    case CUDA_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = MOST_LOCAL_BYTES; break;
    case CUDA_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED: *value = 1; break;
    default: return INVALID_VALUE;
    }
    return check_gpu(gpu);
}

int cuDeviceCanAccessPeer(int *can, int gpu, int peer)
{
    *can = gpu != peer && variable("STAND_IN_PEER_ACCESS", 0);
    return check_gpu(gpu) | check_gpu(peer);
}

/* ---- Contexts ---- */

int cuDevicePrimaryCtxRetain(struct cuda_context **context, int gpu)
{
    *context = check_gpu(gpu) ? NULL : &primary[gpu];
    return check_gpu(gpu);
}

int cuDevicePrimaryCtxRelease_v2(int gpu)
{
    return check_gpu(gpu);
}

struct cuda_context *current_context(void)
{
    return stack[top];
}

int cuCtxGetCurrent(struct cuda_context **context)
{
    *context = stack[top];
    return 0;
}

int cuCtxSetCurrent(struct cuda_context *context)
{
    stack[top] = context;
    return 0;
}

int cuCtxGetDevice(int *gpu)
{
    ENTER();
    *gpu = stack[top]->gpu;
    return 0;
}

int cuCtxPushCurrent_v2(struct cuda_context *context)
{
    if (!context || top + 1 == sizeof stack / sizeof(void *)) return CUDA_ERR_INVALID_CONTEXT;
    stack[++top] = context;
    return 0;
}

int cuCtxPopCurrent_v2(struct cuda_context **context)
{
    if (top == 0) abort();
    *context = stack[top--];
    return 0;
}
