/* OpenCL can import device memory but not export it, so the CUDA driver allocates it. Both that
 * driver and the OpenCL 3.0 calls are found at run time: nothing of them is needed to build. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "base/symbols.h"
#include "runtime/cuda/driver.h"
#include "runtime/opencl/sharing.h"

enum { DEVICE_UUID = 0x106A, HANDLE_OPAQUE_FD = 0x2060, UUID_BYTES = 16 };

static cl_mem (*create_with_properties)(cl_context, const cl_ulong *, cl_mem_flags, size_t, void *,
                                        cl_int *);

static void find_importer(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW);
    if (loader) symbol_bind(&create_with_properties, dlsym(loader, "clCreateBufferWithProperties"));
}

/* CUDA and OpenCL may number the GPUs differently. */
static bool offered(struct opencl *opencl, int64_t device[2])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return opencl_has_extension(opencl, "cl_nv_device_attribute_query") &&
           opencl_has_extension(opencl, "cl_khr_external_memory_opaque_fd") &&
           pthread_once(&once, find_importer) == 0 && create_with_properties &&
           clGetDeviceInfo(opencl->device, DEVICE_UUID, UUID_BYTES, device, NULL) == CL_SUCCESS &&
           cuda_start_for_export() && cuda_find_gpu(device, &opencl->gpu);
}

static int create(const struct opencl *opencl, int64_t *bytes)
{
    return cuda_export_memory(opencl->gpu, bytes);
}

/* CUDA allows this only on the GPU that has made the memory. A successful import takes over the
 * descriptor that it is given. */
static cl_mem import(const struct opencl *opencl, int descriptor, int64_t bytes)
{
    const int given = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (given < 0) return NULL;
    const cl_ulong properties[] = {HANDLE_OPAQUE_FD, (cl_ulong)given, 0};
    cl_mem memory = create_with_properties(opencl->context, properties, CL_MEM_READ_WRITE,
                                           (size_t)bytes, NULL, NULL);
    if (!memory) close(given);
    return memory;
}

static cl_int enqueue_change(const struct opencl *opencl, cl_mem memory, bool acquired)
{
    const char *name = acquired ? "clEnqueueAcquireExternalMemObjectsKHR"
                                : "clEnqueueReleaseExternalMemObjectsKHR";
    cl_int (*enqueue)(cl_command_queue, cl_uint, const cl_mem *, cl_uint, const cl_event *,
                      cl_event *) = NULL;
    if (!symbol_bind(&enqueue, clGetExtensionFunctionAddressForPlatform(opencl->platform, name)))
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
