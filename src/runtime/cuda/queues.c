/* Streams, the commands that move bytes, and events. */
#include "runtime/cuda/internal.h"

/* NCCL's kernels must get multiprocessors ahead of a pass. The driver takes the nearest priority
 * that it has. */
static wefft_status create_queue(struct runtime *self, struct queue **queue)
{
    enum { HIGHEST_PRIORITY = -100 };
    return CUDA_DO(self, "creating a stream", cuStreamCreateWithPriority, queue,
                   CUDA_STREAM_NON_BLOCKING, HIGHEST_PRIORITY);
}

static void free_queue(struct runtime *self, struct queue *queue)
{
    if (queue) (void)CUDA_CALL(self, cuStreamDestroy, queue);
}

/* ---- Order ---- */

static void free_event(struct runtime *self, struct event *event)
{
    if (event) (void)CUDA_CALL(self, cuEventDestroy, event);
}

static wefft_status mark(struct runtime *self, struct queue *queue, struct event **event)
{
    struct event *made = NULL;
    TRY(CUDA_DO(self, "creating an event", cuEventCreate, &made, CUDA_EVENT_DISABLE_TIMING));
    const wefft_status status = CUDA_DO(self, "recording an event", cuEventRecord, made, queue);
    if (status == WEFFT_OK)
        *event = made;
    else
        free_event(self, made);
    return status;
}

static wefft_status enqueue_wait(struct runtime *self, struct queue *queue,
                                 struct event *const *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        TRY(CUDA_DO(self, "enqueueing a wait", cuStreamWaitEvent, queue, events[i], 0));
    return WEFFT_OK;
}

/* The stream waits by itself, with no kernel that spins, so ranks can share a GPU. */
static wefft_status enqueue_flags(struct runtime *self, const struct pinned *flags,
                                  const struct flag_command *commands, size_t count)
{
    struct cuda_memory_op ops[MOST_FLAG_COMMANDS];
    void *start = NULL;
    TRY(CUDA_DO(self, "finding the flags", cuMemHostGetDevicePointer, &start, flags->bytes, 0));
    for (size_t i = 0; i < count; i++) {
        const bool waits = commands[i].action == FLAG_AWAIT;
        ops[i] = (struct cuda_memory_op){
            waits ? CUDA_STREAM_MEM_OP_WAIT_VALUE_64 : CUDA_STREAM_MEM_OP_WRITE_VALUE_32,
            (char *)start + commands[i].offset, commands[i].action != FLAG_CLEAR,
            .flags = waits ? CUDA_STREAM_WAIT_VALUE_GEQ : 0};
    }
    return CUDA_DO(self, "enqueueing flags", cuStreamBatchMemOp, self->queue, (unsigned)count, ops,
                   0);
}

/* A failure for good shows on every stream. The relaxed mode leaves another thread's capture whole.
 * A process that ends may take the driver down first, which is no failure. */
static wefft_status check_alive(struct runtime *self)
{
    int mode = CUDA_STREAM_CAPTURE_MODE_RELAXED;
    struct cuda_context *current = NULL;
    if (cuda_driver.cuCtxGetCurrent(&current) == CUDA_ERR_DEINITIALIZED) return WEFFT_OK;
    cuda_driver.cuThreadExchangeStreamCaptureMode(&mode);
    const int code = CUDA_CALL(self, cuStreamQuery, cuda_of(self)->side);
    cuda_driver.cuThreadExchangeStreamCaptureMode(&mode);
    return cuda_status(code == CUDA_ERR_NOT_READY ? 0 : code, "work on the GPU");
}

/* A stream starts its commands by itself. */
static wefft_status flush(struct runtime *self, struct queue *queue)
{
    (void)self, (void)queue;
    return WEFFT_OK;
}

/* The default stream counts as captured whenever one that blocks with it is. If the driver cannot
 * tell, the wait itself will fail. */
static wefft_status check_live(struct runtime *self)
{
    int capturing = 0;
    const int code = CUDA_CALL(self, cuStreamIsCapturing, self->queue, &capturing);
    if (!capturing && code != CUDA_ERR_STREAM_CAPTURE_IMPLICIT) return WEFFT_OK;
    return FAIL(WEFFT_UNSUPPORTED,
                "the stream is being captured, but this call must wait for it; a graph can hold "
                "only executions on device arrays and without step_seconds");
}

/* To wait for a stream that is being captured would spoil the caller's graph. */
static wefft_status finish(struct runtime *self)
{
    TRY(check_live(self));
    return CUDA_DO(self, "waiting for the device", cuStreamSynchronize, self->queue);
}

static wefft_status poll(struct runtime *self, struct event *event, bool *over)
{
    const int code = CUDA_CALL(self, cuEventQuery, event);
    *over = code != CUDA_ERR_NOT_READY;
    return cuda_status(*over ? code : 0, "a command");
}

static wefft_status wait(struct runtime *self, struct event *event)
{
    return CUDA_DO(self, "waiting for a command", cuEventSynchronize, event);
}

/* ---- Moving bytes ---- */

static wefft_status copy(struct runtime *self, struct queue *queue, struct memory *from,
                         int64_t from_offset, struct memory *to, int64_t to_offset, int64_t bytes)
{
    return CUDA_DO(self, "a copy", cuMemcpyAsync, (char *)to + to_offset,
                   (char *)from + from_offset, (size_t)bytes, queue);
}

static wefft_status clear(struct runtime *self, struct memory *memory, int64_t bytes)
{
    return CUDA_DO(self, "clearing an array", cuMemsetD8Async, memory, 0, (size_t)bytes,
                   self->queue);
}

static wefft_status move_rows(struct runtime *self, struct queue *queue,
                              const struct transfer *transfer)
{
    const char *action = transfer->up ? "an upload" : "a download";
    const size_t width = (size_t)transfer->width;
    char *start = (char *)transfer->memory + transfer->offset;
    if (transfer->rows > 1 && transfer->pitch <= cuda_of(self)->max_pitch) {
        const struct cuda_corner host = {.memory_type = CUDA_MEMORYTYPE_HOST,
                                         .host = transfer->host,
                                         .pitch = width},
                                 device = {.memory_type = CUDA_MEMORYTYPE_DEVICE,
                                           .device = start,
                                           .pitch = (size_t)transfer->pitch};
        const struct cuda_rectangle rectangle = {transfer->up ? host : device,
                                                 transfer->up ? device : host, width,
                                                 (size_t)transfer->rows};
        return CUDA_DO(self, action, cuMemcpy2DAsync, &rectangle, queue);
    }
    for (int64_t row = 0; row < transfer->rows; row++) {
        char *host = transfer->host + row * transfer->width,
             *device = start + row * transfer->pitch;
        TRY(CUDA_DO(self, action, cuMemcpyAsync, transfer->up ? device : host,
                    transfer->up ? host : device, width, queue));
    }
    return WEFFT_OK;
}

/* After a failure there is no event for what is under way, so that is waited for here. */
static wefft_status start_transfer(struct runtime *self, struct queue *queue,
                                   const struct transfer *transfer, struct event **done)
{
    struct event *before = *done;
    TRY(enqueue_wait(self, queue, &transfer->after, transfer->after != NULL));
    wefft_status status = move_rows(self, queue, transfer);
    THEN(status, mark(self, queue, done));
    if (status == WEFFT_OK)
        free_event(self, before);
    else
        (void)CUDA_CALL(self, cuStreamSynchronize, queue);
    return status;
}

void cuda_add_queues(struct runtime *runtime)
{
    runtime->create_queue = create_queue;
    runtime->free_queue = free_queue;
    runtime->copy = copy;
    runtime->clear = clear;
    runtime->transfer = start_transfer;
    runtime->mark = mark;
    runtime->enqueue_wait = enqueue_wait;
    runtime->enqueue_flags = enqueue_flags;
    runtime->check_alive = check_alive;
    runtime->flush = flush;
    runtime->finish = finish;
    runtime->check_live = check_live;
    runtime->poll = poll;
    runtime->wait = wait;
    runtime->free_event = free_event;
}
