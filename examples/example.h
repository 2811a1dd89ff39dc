/* The plumbing that the solvers share: stopping on errors, and running their own kernels. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <math.h>
#include <stdlib.h>
#include <wefft.h>

static inline void stop(const char *message)
{
    fprintf(stderr, "%s\n", message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static inline void check(wefft_status status)
{
    if (status != WEFFT_OK) stop(wefft_error_message());
}

static inline void check_cl(cl_int code)
{
    char message[32];
    snprintf(message, sizeof message, "OpenCL error %d", code);
    if (code != CL_SUCCESS) stop(message);
}

static inline bool is_first_rank(void)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

/* A whole number from the command line, or `standard` if there is none at that place. */
static inline int64_t argument(int argc, char **argv, int place, int64_t standard, int64_t most)
{
    char *rest = NULL;
    if (place >= argc) return standard;
    const int64_t number = strtoll(argv[place], &rest, 10);
    if (*rest || number < 1 || number > most) stop("an argument is not a number in its range");
    return number;
}

/* Collective. A buffer of zeros. */
static inline cl_mem new_buffer(wefft_context *context, size_t bytes)
{
    cl_mem buffer = NULL;
    check(wefft_buffer_create(context, bytes, &buffer));
    check_cl(
        clEnqueueFillBuffer(wefft_context_queue(context), buffer, "", 1, 0, bytes, 0, NULL, NULL));
    return buffer;
}

/* Collective. The same for one side of a plan. */
static inline cl_mem new_array(wefft_context *context, const wefft_plan *plan, wefft_side side)
{
    wefft_box box;
    check(wefft_plan_box(plan, side, &box));
    return new_buffer(context, box.bytes);
}

#define OPENCL_C(...) "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" #__VA_ARGS__

/* The source may use what wefft_cl.h declares. */
static inline cl_program build(cl_command_queue queue, const char *source)
{
    cl_context context = NULL;
    cl_device_id device = NULL;
    cl_int code = CL_SUCCESS;
    check_cl(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL));
    check_cl(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL));
    const char *parts[] = {wefft_opencl_header(), source};
    cl_program program = clCreateProgramWithSource(context, 2, parts, NULL, &code);
    check_cl(code);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        stop(log);
    }
    return program;
}

struct argument {
    size_t size;
    const void *value;
};
#define BUFFER(variable)            \
    {                               \
        sizeof(cl_mem), &(variable) \
    }
#define VALUE(variable)               \
    {                                 \
        sizeof(variable), &(variable) \
    }

/* RUN(queue, program, "name", box, BUFFER(a), VALUE(b), ...) enqueues name(box, a, b, ...), with a
 * work-item for each element of the wefft_kernel_box. */
#define RUN(queue, program, name, box, ...) \
    run(queue, program, name, (box).items, (struct argument[]){VALUE(box), __VA_ARGS__, {0}})

static inline void run(cl_command_queue queue, cl_program program, const char *name, int64_t items,
                       const struct argument *arguments)
{
    const size_t global = (size_t)items;
    cl_int code = CL_SUCCESS;
    if (items == 0) return; /* a rank may own nothing */
    cl_kernel kernel = clCreateKernel(program, name, &code);
    check_cl(code);
    for (cl_uint i = 0; arguments[i].size; i++)
        check_cl(clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value));
    check_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
    clReleaseKernel(kernel);
}

/* The first `count` doubles of a buffer. The caller frees them. */
static inline double *download(cl_command_queue queue, cl_mem buffer, int64_t count)
{
    double *values = calloc((size_t)count + 1, sizeof *values);
    if (!values) stop("out of memory");
    if (count > 0)
        check_cl(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, (size_t)count * sizeof *values,
                                     values, 0, NULL, NULL));
    return values;
}

/* Collective. The largest magnitude among the first `count` doubles of each rank's buffer. A NaN
 * counts as infinite. */
static inline double largest(cl_command_queue queue, cl_mem buffer, int64_t count)
{
    double most = 0, *values = download(queue, buffer, count);
    for (int64_t i = 0; i < count; i++)
        most = isnan(values[i]) ? INFINITY : fmax(most, fabs(values[i]));
    free(values);
    MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return most;
}

#endif
