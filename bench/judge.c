#include "judge.h"

#include <math.h>

enum { CHUNK_BYTES = 64 << 20, CPU_ITEMS = 1 << 6, GPU_ITEMS = 1 << 18 };

/* As in judge.cl. */
struct share {
    cl_long elements, single, ndim, n[WEFFT_MAX_DIMS], box_ndim;
    cl_long axis[WEFFT_MAX_DIMS], start[WEFFT_MAX_DIMS], count[WEFFT_MAX_DIMS];
    cl_long step[WEFFT_MAX_DIMS], stride[WEFFT_MAX_DIMS];
};

bool judge_open(const wefft_context *context, bool cpu, struct judge *judge)
{
    const struct opencl cl = opencl_of(context);
    const char *source = source_judge;
    *judge = (struct judge){.cl = cl, .items = cpu ? CPU_ITEMS : GPU_ITEMS};
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &cl.device, "-w", NULL, NULL) == CL_SUCCESS) {
        judge->fill = clCreateKernel(program, "fill", NULL);
        judge->weigh = clCreateKernel(program, "weigh", NULL);
    }
    clReleaseProgram(program);
    judge->sums = clCreateBuffer(cl.context, 0, judge->items * sizeof(cl_double2), NULL, NULL);
    judge->pinned = clCreateBuffer(cl.context, CL_MEM_ALLOC_HOST_PTR, CHUNK_BYTES, NULL, NULL);
    judge->chunk = clEnqueueMapBuffer(cl.queue, judge->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                      0, CHUNK_BYTES, 0, NULL, NULL, NULL);
    return judge->fill && judge->weigh && judge->sums && judge->chunk;
}

void judge_close(struct judge *judge)
{
    clEnqueueUnmapMemObject(judge->cl.queue, judge->pinned, judge->chunk, 0, NULL, NULL);
    clFinish(judge->cl.queue);
    clReleaseMemObject(judge->pinned);
    clReleaseMemObject(judge->sums);
    clReleaseKernel(judge->fill);
    clReleaseKernel(judge->weigh);
}

static struct share share_of(const struct entry *entry, wefft_side side)
{
    const wefft_problem *problem = &entry->problem;
    const wefft_box *box = &entry->box[side];
    struct share share = {.elements = 1,
                          .single = problem->precision == WEFFT_F32,
                          .ndim = problem->ndim,
                          .box_ndim = box->ndim};
    for (int k = 0; k < box->ndim; k++) {
        int i = 0;
        for (int j = 0; j < box->ndim; j++)
            i += box->stride[j] < box->stride[k] || (box->stride[j] == box->stride[k] && j > k);
        share.n[k] = problem->n[k];
        share.axis[i] = k < problem->ndim ? k : 0;
        share.start[i] = box->start[k];
        share.count[i] = box->count[k];
        share.step[i] = box->step[k];
        share.stride[i] = box->stride[k];
        share.elements *= box->count[k];
    }
    return share;
}

static bool sweep(const struct judge *judge, cl_kernel kernel, struct entry *entry, wefft_side side)
{
    struct share share = share_of(entry, side);
    cl_mem table =
        clCreateBuffer(judge->cl.context, CL_MEM_COPY_HOST_PTR, sizeof share, &share, NULL);
    if (!table) return entry_refuse(entry, "the device is lost, or out of memory");
    const size_t group = judge->items == CPU_ITEMS ? 1 : 128;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &table);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &entry->buffer[side]);
    const cl_int code = clEnqueueNDRangeKernel(judge->cl.queue, kernel, 1, NULL, &judge->items,
                                               &group, 0, NULL, NULL);
    clReleaseMemObject(table);
    return entry_check(entry, code, "the checking kernel");
}

/* Collective. */
static bool weigh(const struct judge *judge, struct entry *entry, wefft_side side,
                  long double complex sums[PROBES])
{
    const cl_int output = side == WEFFT_OUTPUT;
    const double complex *parts = judge->chunk;
    bool well = true;
    for (cl_int probe = 0; probe < PROBES; probe++) {
        clSetKernelArg(judge->weigh, 2, sizeof output, &output);
        clSetKernelArg(judge->weigh, 3, sizeof probe, &probe);
        clSetKernelArg(judge->weigh, 4, sizeof(cl_mem), &judge->sums);
        well = well && sweep(judge, judge->weigh, entry, side) &&
               entry_check(entry,
                           clEnqueueReadBuffer(judge->cl.queue, judge->sums, CL_TRUE, 0,
                                               judge->items * sizeof *parts, judge->chunk, 0, NULL,
                                               NULL),
                           "reading the sums");
        sums[probe] = well ? 0 : NAN;
        for (size_t i = 0; i < judge->items && well; i++)
            sums[probe] += parts[i];
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, 2 * PROBES, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return well;
}

/* Moves the input to a library's own array, or the output from it. */
static bool copy_side(const struct judge *judge, struct entry *entry, wefft_side side)
{
    cl_command_queue queue = judge->cl.queue;
    cl_mem buffer = entry->buffer[side];
    const size_t all = entry->peer->put ? entry->box[side].bytes : 0;
    bool well = true;
    for (size_t done = 0; done < all && well; done += CHUNK_BYTES) {
        const size_t bytes = all - done < CHUNK_BYTES ? all - done : CHUNK_BYTES;
#define MOVE(call)                                                                             \
    entry_check(entry, call(queue, buffer, CL_TRUE, done, bytes, judge->chunk, 0, NULL, NULL), \
                #call)
        if (side == WEFFT_INPUT)
            well = MOVE(clEnqueueReadBuffer) && entry->peer->put(entry, done, judge->chunk, bytes);
        else
            well = entry->peer->get(entry, done, judge->chunk, bytes) && MOVE(clEnqueueWriteBuffer);
    }
    return well;
}

bool judge_deal(struct judge *judge, struct entry *entry)
{
    /* Fresh memory may still hold another library's right answer. */
    const bool filled = sweep(judge, judge->fill, entry, WEFFT_INPUT) &&
                        sweep(judge, judge->fill, entry, WEFFT_OUTPUT);
    if (!judge->primed) {
        weigh(judge, entry, WEFFT_INPUT, judge->wanted);
        judge->primed = !isnan(creall(judge->wanted[0]));
    }
    return filled && judge->primed && copy_side(judge, entry, WEFFT_INPUT);
}

bool judge_error(const struct judge *judge, struct entry *entry, double *error)
{
    const long double mean_square = 1.0L / 6; /* of the input */
    long double complex sums[PROBES];
    const bool fetched = copy_side(judge, entry, WEFFT_OUTPUT);
    const bool weighed = weigh(judge, entry, WEFFT_OUTPUT, sums);
    long double n = 1, square = 0;
    for (int axis = 0; axis < entry->problem.ndim; axis++)
        n *= (long double)entry->problem.n[axis];
    for (int probe = 0; probe < PROBES; probe++)
        square += powl(cabsl(sums[probe] - sqrtl(n) * judge->wanted[probe]) / n, 2);
    *error = (double)sqrtl(square / PROBES / mean_square);
    return fetched && weighed;
}
