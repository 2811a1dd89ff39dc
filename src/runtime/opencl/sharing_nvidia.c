/* OpenCL can import device memory but not export it, so the CUDA driver allocates it. Both that
 * driver and the OpenCL 3.0 calls are found at run time: nothing of them is needed to build. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/integer.h"
#include "runtime/opencl/sharing.h"

enum { DEVICE_UUID = 0x106A, HANDLE_OPAQUE_FD = 0x2060, UUID_BYTES = 16 };
enum { CUDA_PINNED = 1, CUDA_POSIX_DESCRIPTOR = 1, CUDA_ON_DEVICE = 1 };

/* The layout of CUmemAllocationProp. */
struct allocation {
    int type, handle_types, location_type, location;
    void *unused_on_linux;
    unsigned char flags[8];
};

static struct {
    int (*init)(unsigned flags);
    int (*get_device)(int *device, int ordinal);
    int (*get_uuid)(unsigned char *uuid, int device);
    int (*get_granularity)(size_t *bytes, const struct allocation *allocation, int option);
    int (*create)(uint64_t *handle, size_t bytes, const struct allocation *allocation, uint64_t);
    int (*export)(void *descriptor, uint64_t handle, int type, uint64_t flags);
    int (*release)(uint64_t handle);
    cl_mem (*import)(cl_context, const cl_ulong *properties, cl_mem_flags, size_t, void *,
                     cl_int *);
    bool ready;
} driver;

/* ISO C has no cast from an object pointer to a function pointer. */
static bool bind_function(void *function, void *address)
{
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static void load_driver(void)
{
    void *cuda = dlopen("libcuda.so.1", RTLD_NOW), *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    driver.ready =
        cuda && loader && bind_function(&driver.init, dlsym(cuda, "cuInit")) &&
        bind_function(&driver.get_device, dlsym(cuda, "cuDeviceGet")) &&
        bind_function(&driver.get_uuid, dlsym(cuda, "cuDeviceGetUuid_v2")) &&
        bind_function(&driver.get_granularity, dlsym(cuda, "cuMemGetAllocationGranularity")) &&
        bind_function(&driver.create, dlsym(cuda, "cuMemCreate")) &&
        bind_function(&driver.export, dlsym(cuda, "cuMemExportToShareableHandle")) &&
        bind_function(&driver.release, dlsym(cuda, "cuMemRelease")) &&
        bind_function(&driver.import, dlsym(loader, "clCreateBufferWithProperties")) &&
        driver.init(0) == 0;
}

/* CUDA and OpenCL may number the GPUs differently. Each instance of a divided GPU has a UUID of its
 * own, which only the second version of CUDA's call gives. */
static bool find_gpu(const struct opencl *opencl, int64_t wanted[2], int *gpu)
{
    unsigned char uuid[UUID_BYTES];
    if (clGetDeviceInfo(opencl->device, DEVICE_UUID, UUID_BYTES, wanted, NULL) != CL_SUCCESS)
        return false;
    for (int ordinal = 0; driver.get_device(gpu, ordinal) == 0; ordinal++)
        if (driver.get_uuid(uuid, *gpu) == 0 && memcmp(uuid, wanted, sizeof uuid) == 0) return true;
    return false;
}

/* CUDA allows external memory to be imported only on the GPU that has made it. */
static bool offered(const struct opencl *opencl, int64_t device[2])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int gpu = 0;
    return opencl_has_extension(opencl, "cl_nv_device_attribute_query") &&
           opencl_has_extension(opencl, "cl_khr_external_memory_opaque_fd") &&
           pthread_once(&once, load_driver) == 0 && driver.ready && find_gpu(opencl, device, &gpu);
}

static int create(const struct opencl *opencl, int64_t *bytes)
{
    struct allocation allocation = {.type = CUDA_PINNED,
                                    .handle_types = CUDA_POSIX_DESCRIPTOR,
                                    .location_type = CUDA_ON_DEVICE};
    int64_t uuid[2];
    size_t granule = 0;
    if (!find_gpu(opencl, uuid, &allocation.location) ||
        driver.get_granularity(&granule, &allocation, 0) != 0)
        return -1;
    *bytes = round_up(*bytes, (int64_t)granule);

    uint64_t handle = 0;
    int descriptor = -1;
    if (driver.create(&handle, (size_t)*bytes, &allocation, 0) != 0) return -1;
    if (driver.export(&descriptor, handle, CUDA_POSIX_DESCRIPTOR, 0) != 0) descriptor = -1;
    driver.release(handle); /* the descriptor keeps the memory alive */
    return descriptor;
}

/* A successful import takes over the descriptor that it is given. */
static cl_mem import(const struct opencl *opencl, int descriptor, int64_t bytes)
{
    const int given = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (given < 0) return NULL;
    const cl_ulong properties[] = {HANDLE_OPAQUE_FD, (cl_ulong)given, 0};
    cl_mem memory =
        driver.import(opencl->context, properties, CL_MEM_READ_WRITE, (size_t)bytes, NULL, NULL);
    if (!memory) close(given);
    return memory;
}

static cl_int enqueue_change(const struct opencl *opencl, cl_mem memory, bool acquired)
{
    const char *name = acquired ? "clEnqueueAcquireExternalMemObjectsKHR"
                                : "clEnqueueReleaseExternalMemObjectsKHR";
    cl_int (*enqueue)(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *,
                      cl_event *) = NULL;
    if (!bind_function(&enqueue, clGetExtensionFunctionAddressForPlatform(opencl->platform, name)))
        return CL_INVALID_OPERATION;
    return enqueue(opencl->queue, 1, &memory, 0, NULL, NULL);
}

/* The driver never returns from closing a context with more acquisitions than releases. */
static cl_int set_acquired(struct opencl *opencl, cl_mem memory, bool acquired)
{
    const cl_int code = enqueue_change(opencl, memory, acquired);
    if (code != CL_SUCCESS && !acquired && enqueue_change(opencl, memory, false) != CL_SUCCESS)
        opencl->stranded = true;
    return code;
}

const struct sharing sharing_nvidia = {offered, create, import, set_acquired};
