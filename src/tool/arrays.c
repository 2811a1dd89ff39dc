#include "arrays.h"

#include <dlfcn.h>
#include <string.h>

/* CUDA's driver API. All work is on the default stream. */
static struct {
    int (*init)(unsigned flags);
    int (*count)(int *gpus);
    int (*retain_primary)(void **context, int gpu);
    int (*set_current)(void *context);
    int (*allocate)(void **array, size_t bytes);
    int (*free)(void *array);
    int (*copy)(void *to, const void *from, size_t bytes, void *stream);
    int (*wait)(void *stream);
} cuda;

static bool load_cuda(void)
{
    const struct {
        void *function;
        const char *symbol;
    } table[] = {{&cuda.init, "cuInit"},
                 {&cuda.count, "cuDeviceGetCount"},
                 {&cuda.retain_primary, "cuDevicePrimaryCtxRetain"},
                 {&cuda.set_current, "cuCtxSetCurrent"},
                 {&cuda.allocate, "cuMemAlloc_v2"},
                 {&cuda.free, "cuMemFree_v2"},
                 {&cuda.copy, "cuMemcpyAsync"},
                 {&cuda.wait, "cuStreamSynchronize"}};
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *address = library;
    for (size_t i = 0; i < sizeof table / sizeof *table && address; i++) {
        address = dlsym(library, table[i].symbol);
        memcpy(table[i].function, &address, sizeof address);
    }
    return address != NULL;
}

/* Collective. If this comes to nothing, the library meets the same trouble, and names it. */
static void choose_gpu(void)
{
    int place = 0, gpus = 0;
    void *primary = NULL;
    if (wefft_local_rank(MPI_COMM_WORLD, &place) == WEFFT_OK && load_cuda() && cuda.init(0) == 0 &&
        cuda.count(&gpus) == 0 && gpus > 0 && cuda.retain_primary(&primary, place % gpus) == 0)
        cuda.set_current(primary);
}

wefft_status arrays_open_context(wefft_runtime runtime, wefft_context **context)
{
    if (runtime == WEFFT_CUDA) choose_gpu();
    return wefft_context_create_on(MPI_COMM_WORLD, runtime, NULL, context);
}

static bool on_cuda(const wefft_context *context)
{
    return wefft_context_runtime(context) == WEFFT_CUDA;
}

void *array_create(wefft_context *context, size_t bytes, bool reachable)
{
    void *pointer = NULL;
    cl_mem buffer = NULL;
    cl_context opencl = NULL;
    if (on_cuda(context))
        return (reachable ? wefft_malloc(context, bytes, &pointer) == WEFFT_OK
                          : cuda.allocate(&pointer, bytes) == 0)
                   ? pointer
                   : NULL;
    if (reachable) return wefft_buffer_create(context, bytes, &buffer) == WEFFT_OK ? buffer : NULL;
    clGetCommandQueueInfo(wefft_context_queue(context), CL_QUEUE_CONTEXT, sizeof(cl_context),
                          &opencl, NULL);
    return clCreateBuffer(opencl, 0, bytes, NULL, NULL);
}

void array_destroy(wefft_context *context, void *array, bool reachable)
{
    if (!array) return;
    if (reachable)
        wefft_free(context, array);
    else if (on_cuda(context))
        cuda.free(array);
    else
        clReleaseMemObject(array);
}

bool array_move(const wefft_context *context, void *array, void *host, size_t bytes, bool up)
{
    cl_command_queue queue = wefft_context_queue(context);
    if (on_cuda(context))
        return cuda.copy(up ? array : host, up ? host : array, bytes, NULL) == 0 &&
               cuda.wait(NULL) == 0;
    return (up ? clEnqueueWriteBuffer(queue, array, CL_TRUE, 0, bytes, host, 0, NULL, NULL)
               : clEnqueueReadBuffer(queue, array, CL_TRUE, 0, bytes, host, 0, NULL, NULL)) ==
           CL_SUCCESS;
}

bool array_copy(const wefft_context *context, void *from, void *to, size_t bytes)
{
    if (on_cuda(context)) return cuda.copy(to, from, bytes, NULL) == 0;
    return clEnqueueCopyBuffer(wefft_context_queue(context), from, to, 0, 0, bytes, 0, NULL,
                               NULL) == CL_SUCCESS;
}

void arrays_assign(const wefft_context *context, void *src, void *dst, wefft_execution *execution)
{
    if (on_cuda(context)) {
        execution->src_pointer = src;
        execution->dst_pointer = dst;
    } else {
        execution->src = src;
        execution->dst = dst;
    }
}

void arrays_assign_table(const wefft_context *context, void *table, wefft_execution *execution)
{
    if (on_cuda(context))
        execution->table_pointers[0] = table;
    else
        execution->tables[0] = table;
}
