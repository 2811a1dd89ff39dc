/* Queues, the commands that move bytes, and events. */
#include "base/integer.h"
#include "runtime/opencl/internal.h"

static wefft_status create_queue(struct runtime *self, struct queue **queue)
{
    const struct opencl *opencl = opencl_of(self);
    cl_int code = CL_SUCCESS;
    *queue = (struct queue *)clCreateCommandQueue(opencl->context, opencl->device, 0, &code);
    return opencl_status(code, "creating a queue for transfers");
}

static void free_queue(struct runtime *self, struct queue *queue)
{
    (void)self;
    if (queue) clReleaseCommandQueue((cl_command_queue)queue);
}

static wefft_status copy(struct runtime *self, struct queue *queue, struct memory *from,
                         int64_t from_offset, struct memory *to, int64_t to_offset, int64_t bytes)
{
    (void)self;
    return opencl_status(clEnqueueCopyBuffer((cl_command_queue)queue, (cl_mem)from, (cl_mem)to,
                                             (size_t)from_offset, (size_t)to_offset, (size_t)bytes,
                                             0, NULL, NULL),
                         "a copy");
}

static wefft_status clear(struct runtime *self, struct memory *memory, int64_t bytes)
{
    const cl_uchar zero = 0;
    return opencl_status(clEnqueueFillBuffer(opencl_of(self)->queue, (cl_mem)memory, &zero,
                                             sizeof zero, 0, (size_t)bytes, 0, NULL, NULL),
                         "clearing an array");
}

/* ---- Transfers ---- */

/* Some rows and some columns of a transfer. */
struct rectangle {
    int64_t row, rows, column, columns;
};

static wefft_status move_rectangle(cl_command_queue queue, const struct transfer *transfer,
                                   struct rectangle part, struct event **done)
{
    const size_t pitch = (size_t)transfer->pitch, width = (size_t)transfer->width;
    const size_t offset = (size_t)(transfer->offset + part.row * transfer->pitch + part.column);
    char *host = transfer->host + part.row * transfer->width + part.column;
    cl_mem memory = (cl_mem)transfer->memory;
    cl_event after = (cl_event)transfer->after, latest = NULL;
    const cl_event *waits = after ? &after : NULL;
    const cl_uint count = after != NULL;
    cl_int code = CL_SUCCESS;
    if (part.rows == 1) {
        const size_t bytes = (size_t)part.columns;
        code = transfer->up ? clEnqueueWriteBuffer(queue, memory, CL_FALSE, offset, bytes, host,
                                                   count, waits, &latest)
                            : clEnqueueReadBuffer(queue, memory, CL_FALSE, offset, bytes, host,
                                                  count, waits, &latest);
    } else {
        const size_t origin[3] = {offset % pitch, offset / pitch, 0},
                     corner[3] = {(size_t)part.column, 0, 0};
        const size_t extent[3] = {(size_t)part.columns, (size_t)part.rows, 1};
        host -= part.column;
        code = transfer->up
                   ? clEnqueueWriteBufferRect(queue, memory, CL_FALSE, origin, corner, extent,
                                              pitch, 0, width, 0, host, count, waits, &latest)
                   : clEnqueueReadBufferRect(queue, memory, CL_FALSE, origin, corner, extent, pitch,
                                             0, width, 0, host, count, waits, &latest);
    }
    TRY_CL(code, transfer->up ? "an upload" : "a download");
    if (*done) clReleaseEvent((cl_event)*done);
    *done = (struct event *)latest;
    return WEFFT_OK;
}

/* NVIDIA's driver sees a buffer as whole rows from its start, and refuses a rectangle that leaves
 * them. So the last row goes by itself, and rows that would wrap round go in two parts. */
static wefft_status start_transfer(struct runtime *self, struct queue *on,
                                   const struct transfer *transfer, struct event **done)
{
    cl_command_queue queue = (cl_command_queue)on;
    const int64_t rows = transfer->rows - 1, width = transfer->width;
    const int64_t left =
        rows > 1 ? min64(width, transfer->pitch - transfer->offset % transfer->pitch) : width;
    (void)self;
    if (rows > 0) TRY(move_rectangle(queue, transfer, (struct rectangle){0, rows, 0, left}, done));
    if (left < width)
        TRY(move_rectangle(queue, transfer, (struct rectangle){0, rows, left, width - left}, done));
    return move_rectangle(queue, transfer, (struct rectangle){rows, 1, 0, width}, done);
}

/* ---- Order ---- */

static wefft_status mark(struct runtime *self, struct queue *queue, struct event **event)
{
    (void)self;
    cl_event marker = NULL;
    TRY_CL(clEnqueueMarkerWithWaitList((cl_command_queue)queue, 0, NULL, &marker),
           "enqueueing a marker");
    *event = (struct event *)marker;
    return WEFFT_OK;
}

static wefft_status enqueue_wait(struct runtime *self, struct queue *queue,
                                 struct event *const *events, size_t count)
{
    (void)self;
    return opencl_status(clEnqueueBarrierWithWaitList((cl_command_queue)queue, (cl_uint)count,
                                                      (const cl_event *)events, NULL),
                         "enqueueing a wait");
}

static wefft_status flush(struct runtime *self, struct queue *queue)
{
    (void)self;
    return opencl_status(clFlush((cl_command_queue)queue), "starting a queue");
}

static wefft_status finish(struct runtime *self)
{
    return opencl_status(clFinish(opencl_of(self)->queue), "waiting for the device");
}

static wefft_status check_live(struct runtime *self)
{
    (void)self;
    return WEFFT_OK;
}

static wefft_status poll(struct runtime *self, struct event *event, bool *over)
{
    cl_int state = CL_COMPLETE;
    const cl_int code = clGetEventInfo((cl_event)event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                       sizeof state, &state, NULL);
    (void)self;
    *over = code != CL_SUCCESS || state <= CL_COMPLETE;
    return opencl_status(code != CL_SUCCESS    ? code
                         : state < CL_COMPLETE ? state
                                               : CL_SUCCESS,
                         "a command");
}

static wefft_status wait(struct runtime *self, struct event *event)
{
    cl_event waited = (cl_event)event;
    (void)self;
    return opencl_status(clWaitForEvents(1, &waited), "waiting for a command");
}

static bool owns_event(struct runtime *self, struct event *event)
{
    cl_context context = NULL;
    return clGetEventInfo((cl_event)event, CL_EVENT_CONTEXT, sizeof(cl_context), &context, NULL) ==
               CL_SUCCESS &&
           context == opencl_of(self)->context;
}

static void free_event(struct runtime *self, struct event *event)
{
    (void)self;
    if (event) clReleaseEvent((cl_event)event);
}

void opencl_add_queues(struct runtime *runtime)
{
    runtime->create_queue = create_queue;
    runtime->free_queue = free_queue;
    runtime->copy = copy;
    runtime->clear = clear;
    runtime->transfer = start_transfer;
    runtime->mark = mark;
    runtime->enqueue_wait = enqueue_wait;
    runtime->flush = flush;
    runtime->finish = finish;
    runtime->check_live = check_live;
    runtime->poll = poll;
    runtime->wait = wait;
    runtime->owns_event = owns_event;
    runtime->free_event = free_event;
}
