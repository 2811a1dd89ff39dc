/* Buffers from wefft_buffer_create. All contexts share one queue. */
#include "../peer.h"

extern const char source_sweep[], source_judge[];

/* Made at the first sweep, and kept for the whole run. */
static cl_kernel kernel;
static cl_mem device_parts;

static bool allocate(struct entry *entry, size_t bytes, void **array)
{
    cl_mem buffer = NULL;
    const wefft_status status = wefft_buffer_create(entry->context, bytes, &buffer);
    *array = buffer;
    return entry_check_wefft(entry, status);
}

static void free_array(struct entry *entry, void *array)
{
    wefft_buffer_destroy(entry->context, array);
}

static bool copy(struct entry *entry, void *from, void *to, size_t bytes)
{
    return CHECKED(clEnqueueCopyBuffer, wefft_context_queue(entry->context), from, to, 0, 0, bytes,
                   0, NULL, NULL);
}

static bool finish(struct entry *entry)
{
    return CHECKED(clFinish, wefft_context_queue(entry->context));
}

static bool prepare(struct entry *entry, size_t items)
{
    const struct opencl cl = opencl_of(entry->context);
    const char *sources[] = {source_sweep, source_judge};
    if (!device_parts)
        device_parts = clCreateBuffer(cl.context, 0, items * sizeof(struct sums), NULL, NULL);
    if (!device_parts) return entry_fail(entry, "the device is lost, or out of memory");
    if (kernel) return true;
    cl_program program = clCreateProgramWithSource(cl.context, 2, sources, NULL, NULL);
    if (clBuildProgram(program, 1, &cl.device, "-w", NULL, NULL) == CL_SUCCESS)
        kernel = clCreateKernel(program, "sweep_array", NULL);
    clReleaseProgram(program);
    return kernel || entry_fail(entry, "cannot build the checks, which need doubles");
}

static size_t run_sweep(struct entry *entry, const struct sweep *sweep, void *array,
                        struct sums *parts)
{
    cl_command_queue queue = wefft_context_queue(entry->context);
    const bool cpu = context_is_on_cpu(entry->context);
    const size_t group = cpu ? 1 : GPU_GROUP_ITEMS, items = group * (cpu ? CPU_GROUPS : GPU_GROUPS);
    const bool well =
        prepare(entry, items) && CHECKED(clSetKernelArg, kernel, 0, sizeof *sweep, sweep) &&
        CHECKED(clSetKernelArg, kernel, 1, sizeof(cl_mem), &array) &&
        CHECKED(clSetKernelArg, kernel, 2, sizeof(cl_mem), &device_parts) &&
        CHECKED(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL) &&
        CHECKED(clEnqueueReadBuffer, queue, device_parts, CL_TRUE, 0, items * sizeof *parts, parts,
                0, NULL, NULL);
    return well ? items : 0;
}

const struct memory memory_opencl = {.runtime = WEFFT_OPENCL,
                                     .allocate = allocate,
                                     .free = free_array,
                                     .copy = copy,
                                     .wait = finish,
                                     .sweep = run_sweep};
