#include "runtimes.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/symbols.h"
#include "execute/context.h"

bool on_cuda;
struct queue *cuda_stream;
struct cuda_extras cuda_extras;

void insist(bool holds, const char *what)
{
    if (holds) return;
    fprintf(stderr, "the test itself failed: %s\n", what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

void start_runtime(int rank)
{
    const char *name = getenv("TEST_RUNTIME");
    struct cuda_context *primary = NULL;
    int gpus = 0;
    on_cuda = name && strcmp(name, "cuda") == 0;
    if (!on_cuda) return;
    insist(cuda_start() == WEFFT_OK, wefft_error_message());
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
#define BIND(name, suffix, ...) \
    insist(symbol_bind(&cuda_extras.name, dlsym(library, #name #suffix)), #name);
    CUDA_EXTRA_FUNCTIONS(BIND)
    INSIST_CUDA(cuda_driver.cuDeviceGetCount(&gpus));
    INSIST_CUDA(cuda_driver.cuDevicePrimaryCtxRetain(&primary, rank % gpus));
    INSIST_CUDA(cuda_extras.cuCtxSetCurrent(primary));
    INSIST_CUDA(cuda_extras.cuStreamCreate(&cuda_stream, CUDA_STREAM_NON_BLOCKING));
}

wefft_status open_context(MPI_Comm comm, const wefft_context *beside, wefft_context **made)
{
    if (on_cuda) return wefft_context_create_on(comm, WEFFT_CUDA, cuda_stream, made);
    return wefft_context_create(comm, wefft_context_queue(beside), made);
}

cl_context opencl_context(const wefft_context *of)
{
    cl_context found = NULL;
    clGetCommandQueueInfo(wefft_context_queue(of), CL_QUEUE_CONTEXT, sizeof(cl_context), &found,
                          NULL);
    return found;
}

cl_device_id opencl_device(const wefft_context *of)
{
    cl_device_id found = NULL;
    clGetCommandQueueInfo(wefft_context_queue(of), CL_QUEUE_DEVICE, sizeof(cl_device_id), &found,
                          NULL);
    return found;
}

/* ---- Buffers ---- */

cl_mem buffer_with(const wefft_context *of, const void *data, size_t bytes)
{
    void *buffer = NULL;
    if (on_cuda)
        cuda_driver.cuMemAlloc(&buffer, bytes);
    else
        buffer = clCreateBuffer(opencl_context(of), data ? CL_MEM_COPY_HOST_PTR : 0, bytes,
                                (void *)data, NULL);
    insist(buffer != NULL, "allocating a buffer");
    if (on_cuda && data) write_buffer(of, buffer, data, bytes);
    return buffer;
}

void free_buffer(cl_mem buffer)
{
    if (on_cuda) INSIST_CUDA(cuda_driver.cuStreamSynchronize(cuda_stream));
    insist((on_cuda ? cuda_driver.cuMemFree(buffer) : clReleaseMemObject(buffer)) == 0,
           "freeing a buffer");
}

wefft_status create_reachable(wefft_context *of, size_t bytes, cl_mem *buffer)
{
    void *pointer = NULL;
    if (!on_cuda) return wefft_buffer_create(of, bytes, buffer);
    const wefft_status status = wefft_malloc(of, bytes, &pointer);
    *buffer = pointer;
    return status;
}

void move_buffer(const wefft_context *of, cl_mem buffer, void *data, size_t bytes, bool up)
{
    cl_command_queue queue = wefft_context_queue(of);
    const int code =
        on_cuda ? cuda_driver.cuMemcpyAsync(up ? (void *)buffer : data, up ? data : buffer, bytes,
                                            cuda_stream)
        : up    ? clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, data, 0, NULL, NULL)
                : clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, bytes, data, 0, NULL, NULL);
    insist(code == 0, "moving a buffer's bytes");
}

static void wait_for(const wefft_context *of)
{
    insist((on_cuda ? cuda_driver.cuStreamSynchronize(cuda_stream)
                    : clFinish(wefft_context_queue(of))) == 0,
           "waiting");
}

void write_buffer(const wefft_context *of, cl_mem buffer, const void *data, size_t bytes)
{
    move_buffer(of, buffer, (void *)data, bytes, true);
    wait_for(of);
}

void read_buffer(const wefft_context *of, cl_mem buffer, void *data, size_t bytes)
{
    move_buffer(of, buffer, data, bytes, false);
    wait_for(of);
}

/* ---- Running ---- */

static void *take_pointer(cl_mem *buffer, size_t *offset, bool adds)
{
    char *pointer = (char *)*buffer;
    *buffer = NULL;
    if (!pointer || !adds) return pointer;
    pointer += *offset;
    *offset = 0;
    return pointer;
}

wefft_status execute_with(wefft_plan *plan, wefft_execution execution)
{
    static bool adds;
    if (!on_cuda) return wefft_execute_with(plan, &execution);
    adds = !adds;
    execution.src_pointer = take_pointer(&execution.src, &execution.src_offset, adds);
    execution.dst_pointer = take_pointer(&execution.dst, &execution.dst_offset, adds);
    execution.src_imag_pointer =
        take_pointer(&execution.src_imag, &execution.src_imag_offset, adds);
    execution.dst_imag_pointer =
        take_pointer(&execution.dst_imag, &execution.dst_imag_offset, adds);
    execution.workspace_pointer =
        take_pointer(&execution.workspace, &execution.workspace_offset, adds);
    execution.callback_pointer = take_pointer(&execution.callback_data, NULL, false);
    for (int i = 0; i < WEFFT_MAX_BUFFERS; i++)
        execution.buffer_pointers[i] = take_pointer(&execution.buffers[i], NULL, false);
    for (int i = 0; i < WEFFT_MAX_TABLES; i++)
        execution.table_pointers[i] = take_pointer(&execution.tables[i], NULL, false);
    return wefft_execute_with(plan, &execution);
}

wefft_status execute_on(wefft_plan *plan, wefft_direction direction, cl_mem src, cl_mem dst)
{
    return on_cuda ? wefft_execute_device(plan, direction, src, dst)
                   : wefft_execute(plan, direction, src, dst);
}

void run_kernel(const wefft_context *of, const char *header, const char *text, const char *name,
                const struct argument *arguments, size_t count, int64_t items)
{
    struct runtime *runtime = of->device.runtime;
    const struct source source = {{header, text}, "", name, .gpu_pass = false};
    const int64_t group = items % 64 ? 1 : 64;
    struct invocation invocation = {NULL, arguments, count, items / group, group};
    wefft_status status = runtime->compile(runtime, &source, &invocation.kernel, NULL);
    THEN(status, runtime->launch(runtime, &invocation, NULL));
    THEN(status, runtime->finish(runtime));
    insist(status == WEFFT_OK, wefft_error_message());
    runtime->free_kernel(runtime, invocation.kernel);
}
