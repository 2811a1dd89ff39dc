/* Building and launching kernels. */
#include <stdio.h>
#include <stdlib.h>

#include "base/host_state.h"
#include "runtime/opencl/drivers.h"

/* A caller's context may hold several devices, and the program has a binary for each. */
static void get_binary(const struct opencl *opencl, cl_program program, struct binary *binary)
{
    enum { MOST_DEVICES = 64 };
    cl_device_id devices[MOST_DEVICES] = {0};
    size_t sizes[MOST_DEVICES] = {0}, used = 0, ours = 0;
    unsigned char *binaries[MOST_DEVICES] = {0};
    if (clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL) ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &used))
        return;
    while (ours < MOST_DEVICES - 1 && devices[ours] != opencl->device)
        ours++;
    if (sizes[ours] == 0) return;
    binaries[ours] = malloc(sizes[ours]);
    if (binaries[ours] &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, used / sizeof *sizes * sizeof *binaries,
                         binaries, NULL) == CL_SUCCESS)
        *binary = (struct binary){binaries[ours], sizes[ours]};
    else
        free(binaries[ours]);
}

static wefft_status report_log(const struct opencl *opencl, cl_program program)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, opencl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log) clGetProgramBuildInfo(program, opencl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set("%s", log ? log : "");
    free(log);
    return WEFFT_INVALID;
}

static wefft_status build(const struct opencl *opencl, cl_program program,
                          const struct source *source, struct kernel **kernel)
{
    const char *for_driver = source->gpu_pass ? opencl->driver->gpu_options : NULL;
    char limit[32] = "", *options = NULL;
    TRY(driver_check_signals(opencl->driver));
    if (source->registers && opencl_has_extension(opencl, "cl_nv_compiler_options"))
        snprintf(limit, sizeof limit, "-cl-nv-maxrregcount=%d", source->registers);
    if (asprintf(&options, "%s %s %s", source->options, limit, for_driver ? for_driver : "") < 0)
        return OUT_OF_HOST_MEMORY();
    cl_int code = clBuildProgram(program, 1, &opencl->device, options, NULL, NULL);
    free(options);
    if (code == CL_BUILD_PROGRAM_FAILURE) return report_log(opencl, program);
    TRY_CL(code, "building a kernel");
    *kernel = (struct kernel *)clCreateKernel(program, source->kernel, &code);
    return opencl_status(code, "creating a kernel");
}

/* Releases the program. */
static wefft_status finish_program(const struct opencl *opencl, cl_program program,
                                   const struct source *source, struct kernel **kernel,
                                   struct binary *binary)
{
    struct host_state host;
    host_state_save(&host);
    const wefft_status status = build(opencl, program, source, kernel);
    if (status == WEFFT_OK && binary) get_binary(opencl, program, binary);
    host_state_restore(&host);
    clReleaseProgram(program);
    return status;
}

static wefft_status compile(struct runtime *self, const struct source *source,
                            struct kernel **kernel, struct binary *binary)
{
    cl_int code = CL_SUCCESS;
    cl_uint count = 0;
    while (count < MOST_TEXTS && source->texts[count])
        count++;
    cl_program program = clCreateProgramWithSource(opencl_of(self)->context, count,
                                                   (const char **)source->texts, NULL, &code);
    TRY_CL(code, "creating a program");
    return finish_program(opencl_of(self), program, source, kernel, binary);
}

static struct kernel *load(struct runtime *self, const struct source *source,
                           const struct binary *binary)
{
    const struct opencl *opencl = opencl_of(self);
    const unsigned char *binaries[] = {binary->bytes};
    struct kernel *kernel = NULL;
    cl_program program = clCreateProgramWithBinary(opencl->context, 1, &opencl->device,
                                                   &binary->size, binaries, NULL, NULL);
    if (program) QUIETLY(finish_program(opencl, program, source, &kernel, NULL));
    return kernel;
}

static wefft_status launch(struct runtime *self, const struct invocation *invocation,
                           struct event **done)
{
    cl_kernel kernel = (cl_kernel)invocation->kernel;
    const size_t local = (size_t)invocation->items, global = (size_t)invocation->groups * local;
    cl_event event = NULL;
    for (cl_uint i = 0; i < invocation->argument_count; i++)
        TRY_CL(clSetKernelArg(kernel, i, invocation->arguments[i].size,
                              invocation->arguments[i].value),
               "setting a kernel's argument");
    TRY_CL(clEnqueueNDRangeKernel(opencl_of(self)->queue, kernel, 1, NULL, &global, &local, 0, NULL,
                                  done ? &event : NULL),
           "launching a kernel");
    if (done) *done = (struct event *)event;
    return WEFFT_OK;
}

static void free_kernel(struct runtime *self, struct kernel *kernel)
{
    (void)self;
    if (kernel) clReleaseKernel((cl_kernel)kernel);
}

void opencl_add_kernels(struct runtime *runtime)
{
    runtime->compile = compile;
    runtime->load = load;
    runtime->launch = launch;
    runtime->free_kernel = free_kernel;
}
