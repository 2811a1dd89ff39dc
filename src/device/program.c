#include "device/program.h"

#include <stdlib.h>
#include <string.h>

#include "base/host_state.h"
#include "base/text.h"
#include "device/cache.h"

static cl_uint source_count(const struct recipe *recipe)
{
    cl_uint count = 0;
    while (count < MOST_SOURCES && recipe->sources[count])
        count++;
    return count;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

static uint64_t program_key(const struct device *device, const struct recipe *recipe)
{
    uint64_t key = hash_text(device->identity, recipe->options);
    for (cl_uint i = 0; i < source_count(recipe); i++)
        key = hash_text(key, recipe->sources[i]);
    return key;
}

/* NULL if the driver does not accept the binary. */
static cl_kernel kernel_from_binary(const struct device *device, const struct recipe *recipe,
                                    const struct cached *binary)
{
    const unsigned char *binaries[] = {binary->bytes};
    cl_program program = clCreateProgramWithBinary(device->context, 1, &device->id, &binary->size,
                                                   binaries, NULL, NULL);
    if (!program) return NULL;
    cl_kernel kernel = NULL;
    if (clBuildProgram(program, 1, &device->id, recipe->options, NULL, NULL) == CL_SUCCESS)
        kernel = clCreateKernel(program, recipe->kernel, NULL);
    clReleaseProgram(program);
    return kernel;
}

/* A caller's context may hold several devices, and the program has a binary for each. */
static void save_binary(const struct device *device, cl_program program,
                        const struct cache_entry *entry)
{
    enum { MOST_DEVICES = 64 };
    cl_device_id devices[MOST_DEVICES] = {0};
    size_t sizes[MOST_DEVICES] = {0}, used = 0, ours = 0;
    unsigned char *binaries[MOST_DEVICES] = {0};
    if (!entry->writable ||
        clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL) ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &used))
        return;
    while (ours < MOST_DEVICES - 1 && devices[ours] != device->id)
        ours++;
    if (sizes[ours] == 0) return;
    binaries[ours] = malloc(sizes[ours]);
    if (binaries[ours] &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, used / sizeof *sizes * sizeof *binaries,
                         binaries, NULL) == CL_SUCCESS)
        cache_write(entry, binaries[ours], sizes[ours]);
    free(binaries[ours]);
}

static wefft_status build(const struct device *device, cl_program program, const char *options,
                          const struct cache_entry *entry)
{
    const cl_int code = clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    if (code != CL_BUILD_PROGRAM_FAILURE) return opencl_status(code, "building a kernel");
    cache_write(entry, NULL, 0);

    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log) clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set("a kernel does not build for %s:\n%s", device->name, log ? log : "");
    free(log);
    return WEFFT_DEVICE_ERROR;
}

static wefft_status kernel_from_source(const struct device *device, const struct recipe *recipe,
                                       const struct cache_entry *entry, cl_kernel *kernel)
{
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(device->context, source_count(recipe),
                                                   (const char **)recipe->sources, NULL, &code);
    TRY_CL(code, "creating a program");
    wefft_status status = build(device, program, recipe->options, entry);
    if (status == WEFFT_OK) {
        *kernel = clCreateKernel(program, recipe->kernel, &code);
        status = opencl_status(code, "creating a kernel");
    }
    if (status == WEFFT_OK) save_binary(device, program, entry);
    clReleaseProgram(program);
    return status;
}

/* The first rank to want a program builds it while the others wait. The lock is held for nothing
 * else, so they all load it at once. If that rank has failed, they all try for themselves at once,
 * as each needs the log; only a trial takes its word. */
static wefft_status obtain(const struct device *device, const struct recipe *recipe, uint64_t key,
                           cl_kernel *kernel)
{
    struct cache_entry entry;
    struct cached found;
    cache_open(key, &entry);
    bool known = cache_read(&entry, &found);
    if (!known) {
        cache_lock(&entry);
        known = cache_read(&entry, &found);
        if (known) cache_unlock(&entry);
    }
    *kernel = found.bytes ? kernel_from_binary(device, recipe, &found) : NULL;
    free(found.bytes);
    if (*kernel) return WEFFT_OK;
    if (known && found.size == 0 && recipe->trial)
        return FAIL(WEFFT_DEVICE_ERROR, "a trial kernel is known not to build for %s",
                    device->name);
    entry.writable |= known;
    const wefft_status status = kernel_from_source(device, recipe, &entry, kernel);
    cache_unlock(&entry);
    return status;
}

wefft_status program_kernel(struct device *device, const struct recipe *recipe, cl_kernel *kernel)
{
    const uint64_t key = program_key(device, recipe);
    struct built_kernel built = {.key = hash_text(key, recipe->kernel)};
    EACH (const struct built_kernel, known, device->kernels) {
        if (known->key != built.key) continue;
        *kernel = known->kernel;
        return WEFFT_OK;
    }
    struct host_state host;
    host_state_save(&host);
    wefft_status status = obtain(device, recipe, key, &built.kernel);
    host_state_restore(&host);
    TRY(status);
    status = APPEND(device->kernels, built);
    if (status == WEFFT_OK)
        *kernel = built.kernel;
    else
        clReleaseKernel(built.kernel);
    return status;
}

wefft_status program_run(const struct device *device, cl_kernel kernel,
                         const struct argument *arguments, size_t argument_count, int64_t groups,
                         int64_t items, cl_event *event)
{
    for (cl_uint i = 0; i < argument_count; i++)
        TRY_CL(clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value),
               "setting a kernel's argument");
    const size_t local = (size_t)items, global = (size_t)groups * local;
    return opencl_status(
        clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &global, &local, 0, NULL, event),
        "launching a kernel");
}
