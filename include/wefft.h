/* wefft: FFTs and transposes across MPI ranks, on OpenCL or CUDA devices.
 *
 * Every rank of the context must make a call marked "collective", and all get the same status.
 * Only a NULL context or plan, or a call in a forked child, is a local error. A context and its
 * plans serve one thread at a time.
 *
 * Functions that take a struct are inline wrappers that pass its size to a `_sized` function, so
 * that a built program keeps working when the struct grows. */
#ifndef WEFFT_H
#define WEFFT_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

/* A CUDA program needs no OpenCL headers. */
#if __has_include(<CL/cl.h>)
#include <CL/cl.h>
#else
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_mem *cl_mem;
typedef struct _cl_event *cl_event;
#endif

#include <mpi.h>
#include <stdio.h>

#include "wefft_cl.h"
#include "wefft_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The library's version, as "MAJOR.MINOR.PATCH". */
const char *wefft_version(void);

/* This thread's last failure, naming the cause. Valid until the thread's next failure. */
const char *wefft_error_message(void);

/* ---- Contexts ---- */

/* Collective over `comm`. This process's rank within its node, for choosing a GPU. It is the
 * launcher's number if there is one, so it also serves for a part of the job or MPI_COMM_SELF. */
wefft_status wefft_local_rank(MPI_Comm comm, int *rank);

/* Collective. Duplicates `comm` and retains `queue`, which must be in order. With a NULL queue,
 * wefft chooses a device: GPUs first, dealt out by rank within the node. */
wefft_status wefft_context_create(MPI_Comm comm, cl_command_queue queue, wefft_context **context);

/* Collective. The same on either runtime. With WEFFT_OPENCL, `stream` is that queue. With
 * WEFFT_CUDA it is a cudaStream_t of the current device, or NULL for the default stream, and must
 * outlive the context. Such a context takes device pointers wherever the other takes a cl_mem. */
wefft_status wefft_context_create_on(MPI_Comm comm, wefft_runtime runtime, void *stream,
                                     wefft_context **context);

wefft_runtime wefft_context_runtime(const wefft_context *context);

/* The queue on which all work is ordered. The context owns it. NULL under CUDA. */
cl_command_queue wefft_context_queue(const wefft_context *context);

/* The name of this rank's device. The context owns the text. */
const char *wefft_context_device_name(const wefft_context *context);

/* Its PCI address, such as "0000:3b:00.0"; empty if it has none. The context owns the text. */
const char *wefft_context_device_address(const wefft_context *context);

/* The number of GPUs that this rank sees, and among which wefft would choose. */
int wefft_context_gpu_count(const wefft_context *context);

/* The route between this rank and `rank`. */
wefft_status wefft_context_route(const wefft_context *context, int rank, wefft_route *route);

/* How the data travels on that route, in a few words for people to read. NULL for no such rank. */
const char *wefft_context_way(const wefft_context *context, int rank);

wefft_status wefft_context_machine_sized(const wefft_context *context, wefft_machine *machine,
                                         size_t machine_size);

/* This job's machine, for wefft_problem_describe. It has the latency and the rate of the slowest
 * kind of link, if the context has measured them. The other rates are left at 0. */
static inline wefft_status wefft_context_machine(const wefft_context *context,
                                                 wefft_machine *machine)
{
    return wefft_context_machine_sized(context, machine, sizeof *machine);
}

/* Collective. Waits for the queue, and reports late device errors on all ranks. */
wefft_status wefft_finish(wefft_context *context);

/* Collective; call it before MPI_Finalize. Plans and buffers that are left go with it. */
void wefft_context_destroy(wefft_context *context);

/* ---- Buffers ---- */

/* Collective; `bytes` may differ between ranks. Any read-write buffer serves as `src` or `dst`, but
 * peers on the direct route can store straight into this kind, which saves a copy. */
wefft_status wefft_buffer_create(wefft_context *context, size_t bytes, cl_mem *buffer);

/* Collective. Waits for the queue. */
void wefft_buffer_destroy(wefft_context *context, cl_mem buffer);

/* The same two under CUDA, where any device pointer serves as `src` or `dst`. */
wefft_status wefft_malloc(wefft_context *context, size_t bytes, void **pointer);
void wefft_free(wefft_context *context, void *pointer);

/* ---- Plans ---- */

wefft_status wefft_plan_create_sized(wefft_context *context, const wefft_problem *problem,
                                     size_t problem_size, size_t box_size, wefft_plan **plan);
wefft_status wefft_problem_memory_sized(wefft_context *context, const wefft_problem *problem,
                                        size_t problem_size, size_t box_size, wefft_memory *memory,
                                        size_t memory_size);
wefft_status wefft_plan_box_sized(const wefft_plan *plan, wefft_side side, wefft_box *box,
                                  size_t box_size);
wefft_status wefft_plan_box_of_sized(const wefft_plan *plan, int rank, wefft_side side,
                                     wefft_box *box, size_t box_size);

/* Collective. Builds the kernels and allocates the workspace. Keeps no pointer into `problem`. */
static inline wefft_status wefft_plan_create(wefft_context *context, const wefft_problem *problem,
                                             wefft_plan **plan)
{
    return wefft_plan_create_sized(context, problem, sizeof *problem, sizeof(wefft_box), plan);
}

/* Collective. What a plan would need on this rank. Allocates nothing on the device. */
static inline wefft_status wefft_problem_memory(wefft_context *context,
                                                const wefft_problem *problem, wefft_memory *memory)
{
    return wefft_problem_memory_sized(context, problem, sizeof *problem, sizeof(wefft_box), memory,
                                      sizeof *memory);
}

/* This rank's share of the input or the output. */
static inline wefft_status wefft_plan_box(const wefft_plan *plan, wefft_side side, wefft_box *box)
{
    return wefft_plan_box_sized(plan, side, box, sizeof *box);
}

/* Another rank's share. */
static inline wefft_status wefft_plan_box_of(const wefft_plan *plan, int rank, wefft_side side,
                                             wefft_box *box)
{
    return wefft_plan_box_of_sized(plan, rank, side, box, sizeof *box);
}

/* This rank's share, as an argument for the caller's own kernels; see wefft_cl.h. */
wefft_status wefft_plan_kernel_box(const wefft_plan *plan, wefft_side side, wefft_kernel_box *box);

/* The text of wefft_cl.h, to put ahead of the source of such kernels, for OpenCL or for NVRTC. */
const char *wefft_opencl_header(void);

/* The ranks along the first two axes: the problem's `grid`, or the one that wefft has chosen. */
wefft_status wefft_plan_grid(const wefft_plan *plan, int grid[2]);

/* The workspace on this rank, whether the plan owns it or each execution brings it. */
size_t wefft_plan_workspace_bytes(const wefft_plan *plan);

/* The number of steps that this rank takes, and a line of text for each. The plan owns the text. */
size_t wefft_plan_step_count(const wefft_plan *plan, wefft_direction direction);
const char *wefft_plan_step_name(const wefft_plan *plan, wefft_direction direction, size_t step);

wefft_status wefft_plan_profile_sized(const wefft_plan *plan, wefft_profile *own,
                                      wefft_profile *least, wefft_profile *most,
                                      size_t profile_size);

/* Where the plan's time has gone on this rank, and the least and the most of each figure over all
 * ranks. Any of the three may be NULL. Fails unless the job runs with WEFFT_PROFILE=1. */
static inline wefft_status wefft_plan_profile(const wefft_plan *plan, wefft_profile *own,
                                              wefft_profile *least, wefft_profile *most)
{
    return wefft_plan_profile_sized(plan, own, least, most, sizeof(wefft_profile));
}

/* Collective. Waits for the queue. */
void wefft_plan_destroy(wefft_plan *plan);

/* ---- Operators: a transform, the caller's function at each point or mode, and the way back ----
 */

wefft_status wefft_operator_create_sized(wefft_context *context, const wefft_problem *problem,
                                         size_t problem_size, size_t box_size,
                                         const wefft_pointwise *pointwise, size_t pointwise_size,
                                         wefft_plan **plan);
wefft_status wefft_operator_memory_sized(wefft_context *context, const wefft_problem *problem,
                                         size_t problem_size, size_t box_size,
                                         const wefft_pointwise *pointwise, size_t pointwise_size,
                                         wefft_memory *memory, size_t memory_size);
wefft_status wefft_operator_box_sized(const wefft_plan *plan, wefft_box *box, size_t box_size);

/* Collective. The plan runs with WEFFT_FORWARD. `src` and `dst` both lie on the side where the
 * function does not run; their boxes are those of WEFFT_INPUT and WEFFT_OUTPUT. Fields lie
 * `batch_stride` apart, and the problem's batch axes become the outer ones. Keeps no pointer into
 * its arguments. */
static inline wefft_status wefft_operator_create(wefft_context *context,
                                                 const wefft_problem *problem,
                                                 const wefft_pointwise *pointwise,
                                                 wefft_plan **plan)
{
    return wefft_operator_create_sized(context, problem, sizeof *problem, sizeof(wefft_box),
                                       pointwise, sizeof *pointwise, plan);
}

/* Collective. As wefft_problem_memory. */
static inline wefft_status wefft_operator_memory(wefft_context *context,
                                                 const wefft_problem *problem,
                                                 const wefft_pointwise *pointwise,
                                                 wefft_memory *memory)
{
    return wefft_operator_memory_sized(context, problem, sizeof *problem, sizeof(wefft_box),
                                       pointwise, sizeof *pointwise, memory, sizeof *memory);
}

/* The points or modes at which this rank runs the function, and so the layout of its tables. The
 * components of a table lie `batch_stride` entries apart, so a table has batch_stride * components
 * entries. `bytes` is the size of one component whose entries have the type of the fields. */
static inline wefft_status wefft_operator_box(const wefft_plan *plan, wefft_box *box)
{
    return wefft_operator_box_sized(plan, box, sizeof *box);
}

/* The same for a kernel that fills such a table. */
wefft_status wefft_operator_kernel_box(const wefft_plan *plan, wefft_kernel_box *box);

/* Collective. Waits for the queue, and gives what the function reported in the latest execution,
 * over all points and ranks. Either array may be NULL. */
wefft_status wefft_operator_results(wefft_plan *plan, double *sums, double *maxima);

/* ---- Ghost cells, particles and checkpoints ---- */

wefft_status wefft_halo_create_sized(wefft_context *context, const wefft_problem *problem,
                                     size_t problem_size, size_t box_size, wefft_plan **plan);

/* Collective. A plan in place on the input array of `problem`. WEFFT_FORWARD fills each ghost cell
 * from its owner. WEFFT_BACKWARD adds each to its owner, and sets it to zero. */
static inline wefft_status wefft_halo_create(wefft_context *context, const wefft_problem *problem,
                                             wefft_plan **plan)
{
    return wefft_halo_create_sized(context, problem, sizeof *problem, sizeof(wefft_box), plan);
}

/* The ranks that own `count` elements. `indices` has ndim global indices for each. On the grid they
 * wrap around, except at a wall. An element that lies outside the array gets -1. */
wefft_status wefft_plan_owners(const wefft_plan *plan, wefft_side side, size_t count,
                               const int64_t *indices, int *owners);

/* 2 if the mode with these ndim global indices also stands for its conjugate, and else 1. */
double wefft_plan_weight(const wefft_plan *plan, const int64_t *index);

/* For MPI-IO: this rank's elements in its array, and in a file that has the whole array in C order.
 * Both types are committed, and the caller frees them. */
wefft_status wefft_plan_datatypes(const wefft_plan *plan, wefft_side side, MPI_Datatype *memory,
                                  MPI_Datatype *file);

/* ---- Execution ---- */

/* The arguments of the long form of wefft_execute. */
typedef struct {
    wefft_direction direction; /* these three have no default */
    cl_mem src, dst;
    double *step_seconds; /* if set, waits after each step and stores the time that it took */

    cl_mem src_imag, dst_imag; /* WEFFT_PLANAR: the second plane, if it does not follow the first */
    size_t src_offset, dst_offset, src_imag_offset, dst_imag_offset; /* in bytes */

    cl_mem callback_data;

    cl_mem workspace; /* for a plan with `caller_workspace`; from wefft_buffer_create */
    size_t workspace_offset;

    size_t wait_count; /* events that must complete before `src` is read or `dst` written */
    const cl_event *wait_list;
    cl_event *done; /* if set, receives an event that completes with `dst`; release it */

    /* Under CUDA these stand for the buffers above. The offsets still apply; there are no events.
     */
    const void *src_pointer, *src_imag_pointer;
    void *dst_pointer, *dst_imag_pointer, *callback_pointer, *workspace_pointer;

    /* Callbacks and an operator's function see these as at->values and at->buffers. */
    double values[WEFFT_MAX_VALUES];
    cl_mem buffers[WEFFT_MAX_BUFFERS];
    void *buffer_pointers[WEFFT_MAX_BUFFERS]; /* under CUDA */

    /* Host arrays in place of `src` and `dst`, as for wefft_execute_host. Any of the buffers may
     * then be on the host too, and is complete on return. */
    const void *src_host;
    void *dst_host, *host_buffers[WEFFT_MAX_BUFFERS];
    size_t host_buffer_bytes[WEFFT_MAX_BUFFERS];
    bool host_buffer_read_only[WEFFT_MAX_BUFFERS]; /* so that it is not copied back */

    /* The tables that an operator has declared: as buffers, as device pointers under CUDA, or on
     * the host beside `src_host` and `dst_host`. A rank whose box is empty may leave them out. */
    cl_mem tables[WEFFT_MAX_TABLES];
    const void *table_pointers[WEFFT_MAX_TABLES], *host_tables[WEFFT_MAX_TABLES];
    size_t host_table_bytes[WEFFT_MAX_TABLES];
} wefft_execution;

/* Collective. Forward maps the input box to the output box, and backward the reverse. In place,
 * pass the same buffer twice. The work is ordered on the context's queue: MPI traffic is over on
 * return, but the device may still be busy. */
wefft_status wefft_execute(wefft_plan *plan, wefft_direction direction, cl_mem src, cl_mem dst);

/* Collective. The same under CUDA, for device pointers, ordered on the context's stream. If all
 * pairs of ranks are direct or take NCCL, it only enqueues work, so a CUDA graph can capture it. */
wefft_status wefft_execute_device(wefft_plan *plan, wefft_direction direction, const void *src,
                                  void *dst);

/* Collective. The same for host arrays of wefft_box.bytes each; `dst` is complete on return. */
wefft_status wefft_execute_host(wefft_plan *plan, wefft_direction direction, const void *src,
                                void *dst);

wefft_status wefft_execute_with_sized(wefft_plan *plan, const wefft_execution *execution,
                                      size_t execution_size);

/* Collective. The long form of wefft_execute. */
static inline wefft_status wefft_execute_with(wefft_plan *plan, const wefft_execution *execution)
{
    return wefft_execute_with_sized(plan, execution, sizeof *execution);
}

/* ---- Wisdom: what plans with `measure` have found. Later plans of the context follow it ---- */

/* Both collective; only rank 0 reads its `path` and touches the file. An import replaces what is
 * known about the same problems. If it fails, it names the line and changes nothing. */
wefft_status wefft_wisdom_export(wefft_context *context, const char *path);
wefft_status wefft_wisdom_import(wefft_context *context, const char *path);

/* Collective. Plans that exist keep their tuning. */
void wefft_wisdom_forget(wefft_context *context);

/* ---- Planning on paper: these need neither MPI_Init nor a device ---- */

wefft_status wefft_problem_box_sized(const wefft_problem *problem, size_t problem_size, int ranks,
                                     int rank, wefft_side side, wefft_box *box, size_t box_size);

/* The share that wefft would give to `rank` of `ranks`. The problem's own boxes are ignored. */
static inline wefft_status wefft_problem_box(const wefft_problem *problem, int ranks, int rank,
                                             wefft_side side, wefft_box *box)
{
    return wefft_problem_box_sized(problem, sizeof *problem, ranks, rank, side, box, sizeof *box);
}

wefft_status wefft_problem_describe_sized(const wefft_problem *problem, size_t problem_size,
                                          const wefft_machine *machine, size_t machine_size,
                                          FILE *stream);

/* Prints one rank's boxes, schedule, memory and predicted time. */
static inline wefft_status wefft_problem_describe(const wefft_problem *problem,
                                                  const wefft_machine *machine, FILE *stream)
{
    return wefft_problem_describe_sized(problem, sizeof *problem, machine, sizeof *machine, stream);
}

wefft_status wefft_operator_describe_sized(const wefft_problem *problem, size_t problem_size,
                                           const wefft_pointwise *pointwise, size_t pointwise_size,
                                           const wefft_machine *machine, size_t machine_size,
                                           FILE *stream);

/* The same for an operator. */
static inline wefft_status wefft_operator_describe(const wefft_problem *problem,
                                                   const wefft_pointwise *pointwise,
                                                   const wefft_machine *machine, FILE *stream)
{
    return wefft_operator_describe_sized(problem, sizeof *problem, pointwise, sizeof *pointwise,
                                         machine, sizeof *machine, stream);
}

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
