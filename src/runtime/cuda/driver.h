/* As much of CUDA's driver API as wefft uses. The driver is found at run time, so nothing of CUDA
 * is needed to build. A CUdeviceptr is declared as the pointer that it is. */
#ifndef WEFFT_RUNTIME_CUDA_DRIVER_H
#define WEFFT_RUNTIME_CUDA_DRIVER_H

#include "base/error.h"

struct cuda_context;
struct cuda_module;
struct cuda_function;
struct queue; /* a CUstream */
struct event; /* a CUevent */

/* In cuda.h, CUDA_ERR_ is CUDA_ERROR_, and any other CUDA_ is CU_. */
enum {
    CUDA_ERR_OUT_OF_MEMORY = 2,
    CUDA_ERR_DEINITIALIZED = 4,
    CUDA_ERR_NO_DEVICE = 100,
    CUDA_ERR_INVALID_CONTEXT = 201,
    CUDA_ERR_NOT_READY = 600,
    CUDA_ERR_STREAM_CAPTURE_IMPLICIT = 906,

    CUDA_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    CUDA_DEVICE_ATTRIBUTE_MAX_PITCH = 11,
    CUDA_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    CUDA_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    CUDA_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
    CUDA_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED = 110,

    CUDA_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
    CUDA_POINTER_ATTRIBUTE_IS_MANAGED = 8,
    CUDA_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
    CUDA_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE = 10,
    CUDA_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11,
    CUDA_POINTER_ATTRIBUTE_RANGE_SIZE = 12,
    CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS = 16,

    CUDA_MEMORYTYPE_HOST = 1,
    CUDA_MEMORYTYPE_DEVICE = 2,
    CUDA_MEM_ACCESS_FLAGS_PROT_READ = 1,
    CUDA_MEM_ACCESS_FLAGS_PROT_READWRITE = 3,
    CUDA_MEM_ALLOCATION_TYPE_PINNED = 1,
    CUDA_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = 1,
    CUDA_MEM_LOCATION_TYPE_DEVICE = 1,
    CUDA_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1,

    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_STREAM_CAPTURE_MODE_RELAXED = 2,
    CUDA_STREAM_MEM_OP_WRITE_VALUE_32 = 2,
    CUDA_STREAM_MEM_OP_WAIT_VALUE_64 = 4,
    CUDA_STREAM_WAIT_VALUE_GEQ = 0,
    CUDA_EVENT_DISABLE_TIMING = 2,
    CUDA_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    CUDA_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION = 6
};

/* CUmemAllocationProp */
struct cuda_allocation {
    int type, handle_types, location_type, location;
    void *unused_on_linux;
    unsigned char compression, rdma_capable, other_flags[6];
};

/* CUmemAccessDesc */
struct cuda_access {
    int location_type, location, flags;
};

/* CUipcMemHandle */
struct cuda_ipc_handle {
    char bytes[64];
};

/* CUlaunchAttribute */
struct cuda_launch_attribute {
    int name, padding, value[16];
};

/* CUlaunchConfig */
struct cuda_launch {
    unsigned grid[3], block[3], shared_bytes;
    struct queue *stream;
    const struct cuda_launch_attribute *attributes;
    unsigned attribute_count;
};

/* CUstreamBatchMemOpParams, for a wait or a write. Both GPU and host are little-endian. */
struct cuda_memory_op {
    int operation;
    void *address;
    uint64_t value;
    unsigned flags;
    uint64_t unused[2];
};

/* CUDA_MEMCPY2D */
struct cuda_rectangle {
    struct cuda_corner {
        size_t x, y;
        int memory_type;
        void *host, *device, *array;
        size_t pitch;
    } from, to;
    size_t width, height;
};

/* X(name, the suffix of its symbol, the types of its parameters). All return a CUresult. The first
 * list is enough to make memory for sharing, which the OpenCL runtime does too. */
#define CUDA_EXPORT_FUNCTIONS(X)                                                      \
    X(cuInit, , unsigned)                                                             \
    X(cuDeviceGet, , int *, int)                                                      \
    X(cuDeviceGetUuid, _v2, void *, int)                                              \
    X(cuDeviceGetAttribute, , int *, int, int)                                        \
    X(cuDeviceCanAccessPeer, , int *, int, int)                                       \
    X(cuMemGetAllocationGranularity, , size_t *, const struct cuda_allocation *, int) \
    X(cuMemCreate, , uint64_t *, size_t, const struct cuda_allocation *, uint64_t)    \
    X(cuMemExportToShareableHandle, , void *, uint64_t, int, uint64_t)                \
    X(cuMemRelease, , uint64_t)

/* clang-format off */
#define CUDA_FUNCTIONS(X)                                                                       \
    CUDA_EXPORT_FUNCTIONS(X)                                                                    \
    X(cuDriverGetVersion, , int *)                                                              \
    X(cuGetErrorName, , int, const char **)                                                     \
    X(cuDeviceGetCount, , int *)                                                                \
    X(cuDeviceGetName, , char *, int, int)                                                      \
    X(cuDeviceGetPCIBusId, , char *, int, int)                                                  \
    X(cuDeviceTotalMem, _v2, size_t *, int)                                                     \
    X(cuDevicePrimaryCtxRetain, , struct cuda_context **, int)                                  \
    X(cuDevicePrimaryCtxRelease, _v2, int)                                                      \
    X(cuCtxGetCurrent, , struct cuda_context **)                                                \
    X(cuCtxGetDevice, , int *)                                                                  \
    X(cuCtxPushCurrent, _v2, struct cuda_context *)                                             \
    X(cuCtxPopCurrent, _v2, struct cuda_context **)                                             \
    X(cuThreadExchangeStreamCaptureMode, , int *)                                               \
    X(cuMemAlloc, _v2, void **, size_t)                                                         \
    X(cuMemFree, _v2, void *)                                                                   \
    X(cuMemHostAlloc, , void **, size_t, unsigned)                                              \
    X(cuMemFreeHost, , void *)                                                                  \
    X(cuMemHostRegister, _v2, void *, size_t, unsigned)                                         \
    X(cuMemHostUnregister, , void *)                                                            \
    X(cuMemHostGetDevicePointer, _v2, void **, void *, unsigned)                                \
    X(cuPointerGetAttributes, , unsigned, const int *, void **, const void *)                   \
    X(cuIpcGetMemHandle, , struct cuda_ipc_handle *, void *)                                    \
    X(cuIpcOpenMemHandle, _v2, void **, struct cuda_ipc_handle, unsigned)                       \
    X(cuIpcCloseMemHandle, , void *)                                                            \
    X(cuMemImportFromShareableHandle, , uint64_t *, intptr_t, int)                              \
    X(cuMemAddressReserve, , void **, size_t, size_t, void *, uint64_t)                         \
    X(cuMemAddressFree, , void *, size_t)                                                       \
    X(cuMemMap, , void *, size_t, size_t, uint64_t, uint64_t)                                   \
    X(cuMemUnmap, , void *, size_t)                                                             \
    X(cuMemSetAccess, , void *, size_t, const struct cuda_access *, size_t)                     \
    X(cuMemcpyAsync, , void *, const void *, size_t, struct queue *)                            \
    X(cuMemcpy2DAsync, _v2, const struct cuda_rectangle *, struct queue *)                      \
    X(cuMemsetD8Async, , void *, unsigned char, size_t, struct queue *)                         \
    X(cuStreamCreateWithPriority, , struct queue **, unsigned, int)                             \
    X(cuStreamDestroy, _v2, struct queue *)                                                     \
    X(cuStreamGetCtx, , struct queue *, struct cuda_context **)                                 \
    X(cuStreamIsCapturing, , struct queue *, int *)                                             \
    X(cuStreamQuery, , struct queue *)                                                          \
    X(cuStreamSynchronize, , struct queue *)                                                    \
    X(cuStreamBatchMemOp, _v2, struct queue *, unsigned, struct cuda_memory_op *, unsigned)     \
    X(cuStreamWaitEvent, , struct queue *, struct event *, unsigned)                            \
    X(cuEventCreate, , struct event **, unsigned)                                               \
    X(cuEventDestroy, _v2, struct event *)                                                      \
    X(cuEventRecord, , struct event *, struct queue *)                                          \
    X(cuEventQuery, , struct event *)                                                           \
    X(cuEventSynchronize, , struct event *)                                                     \
    X(cuModuleLoadData, , struct cuda_module **, const void *)                                  \
    X(cuModuleUnload, , struct cuda_module *)                                                   \
    X(cuModuleGetFunction, , struct cuda_function **, struct cuda_module *, const char *)       \
    X(cuModuleGetGlobal, _v2, void **, size_t *, struct cuda_module *, const char *)            \
    X(cuFuncSetAttribute, , struct cuda_function *, int, int)                                   \
    X(cuLaunchKernelEx, , const struct cuda_launch *, struct cuda_function *, void **, void **)
/* clang-format on */

#define CUDA_POINTER_TO(name, suffix, ...) int (*(name))(__VA_ARGS__);
extern struct cuda_driver {
    CUDA_FUNCTIONS(CUDA_POINTER_TO)
} cuda_driver;

/* These fill in `cuda_driver`, with the first list or with both, and start the driver. */
bool cuda_start_for_export(void);
wefft_status cuda_start(void);

/* Finds the GPU with this UUID, if the process can see it. */
bool cuda_find_gpu(const int64_t uuid[2], int *gpu);

/* Fails unless `gpu` has peer access to `peer`. */
wefft_status cuda_check_peer(int gpu, int peer);

/* Returns a descriptor of new memory on that GPU, or -1. Rounds `bytes` up. Needs no context. */
int cuda_export_memory(int gpu, int64_t *bytes);

/* Records that `action`, such as "launching a kernel", failed with `code`. */
void cuda_explain(int code, const char *action);

static inline wefft_status cuda_status(int code, const char *action)
{
    if (code == 0) return WEFFT_OK;
    cuda_explain(code, action);
    return code == CUDA_ERR_OUT_OF_MEMORY ? WEFFT_NO_MEMORY : WEFFT_DEVICE_ERROR;
}

#endif
