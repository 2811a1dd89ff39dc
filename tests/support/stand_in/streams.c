/* Streams, events and graphs. */
#include <string.h>

#include "stand_in.h"

struct command {
    struct command *next;
    void (*run)(void *data);
    size_t bytes;
    max_align_t data[];
};

struct cuda_graph {
    struct command *first, *last;
};

/* One that has been destroyed keeps its place, as events may refer to it. */
struct queue {
    struct queue *next;
    struct cuda_context *context;
    struct cuda_graph pending, *capture;
    int64_t enqueued, done;
    bool destroyed, spoiled, blocks; /* with the default stream, as far as captures go */
};

struct event {
    struct queue *stream;
    int64_t after; /* so many of its commands */
    bool polled;
};

static struct queue *streams, *defaults[MOST_GPUS];
static _Thread_local int capture_mode;

static struct queue *new_stream(void)
{
    struct queue *stream = zeroed(sizeof *stream);
    *stream = (struct queue){.next = streams, .context = current_context()};
    return streams = stream;
}

/* NULL if it is not a stream of the current context. */
static struct queue *resolve(struct queue *stream)
{
    struct queue **standard = &defaults[current_context()->gpu];
    if ((uintptr_t)stream <= 2) return *standard ? *standard : (*standard = new_stream());
    return stream->destroyed || stream->context != current_context() ? NULL : stream;
}

#define ENTER_STREAM(stream)  \
    ENTER();                  \
    stream = resolve(stream); \
    if (!stream) return INVALID_HANDLE

static void append(struct cuda_graph *list, void (*run)(void *), const void *data, size_t bytes)
{
    struct command *command = zeroed(sizeof *command + bytes);
    command->run = run;
    command->bytes = bytes;
    memcpy(command->data, data, bytes);
    *(list->first ? &list->last->next : &list->first) = command;
    list->last = command;
}

int enqueue(struct queue *stream, void (*run)(void *data), const void *data, size_t bytes)
{
    ENTER_STREAM(stream);
    append(stream->capture ? stream->capture : &stream->pending, run, data, bytes);
    stream->enqueued += !stream->capture;
    return 0;
}

static void drain(struct queue *stream, int64_t count)
{
    while (stream && stream->done < count && stream->pending.first) {
        struct command *command = stream->pending.first;
        stream->pending.first = command->next;
        stream->done++;
        command->run(command->data);
        free(command);
    }
}

void drain_all(void)
{
    for (struct queue *stream = streams; stream; stream = stream->next)
        drain(stream, INT64_MAX);
}

int cuCtxSynchronize(void)
{
    ENTER();
    drain_all();
    return unsafe_call();
}

int cuStreamCreate(struct queue **stream, unsigned flags)
{
    ENTER();
    *stream = new_stream();
    (*stream)->blocks = flags != CUDA_STREAM_NON_BLOCKING;
    return 0;
}

int cuStreamDestroy_v2(struct queue *stream)
{
    ENTER_STREAM(stream);
    drain(stream, INT64_MAX);
    stream->destroyed = true;
    return 0;
}

int cuStreamGetCtx(struct queue *stream, struct cuda_context **context)
{
    *context = stream->context;
    return stream->destroyed ? INVALID_HANDLE : 0;
}

int cuStreamSynchronize(struct queue *stream)
{
    ENTER_STREAM(stream);
    stream->spoiled = stream->capture != NULL;
    drain(stream, INT64_MAX);
    return stream->capture ? CAPTURE_UNSUPPORTED : 0;
}

/* ---- Events ---- */

static void reach_event(void *data)
{
    const struct event *event = data;
    drain(event->stream, event->after);
}

int cuStreamWaitEvent(struct queue *stream, struct event *event, unsigned flags)
{
    return flags || !event ? INVALID_VALUE : enqueue(stream, reach_event, event, sizeof *event);
}

int cuEventCreate(struct event **event, unsigned flags)
{
    ENTER();
    (void)flags;
    *event = zeroed(sizeof **event);
    return 0;
}

int cuEventDestroy_v2(struct event *event)
{
    free(event);
    return 0;
}

int cuEventRecord(struct event *event, struct queue *stream)
{
    ENTER_STREAM(stream);
    *event = (struct event){stream, stream->enqueued, false};
    return 0;
}

int cuEventSynchronize(struct event *event)
{
    ENTER();
    reach_event(event);
    return 0;
}

int cuEventQuery(struct event *event)
{
    const bool first = !event->polled;
    event->polled = true;
    return first ? CUDA_ERR_NOT_READY : cuEventSynchronize(event);
}

/* ---- Graphs, captured in the global mode ---- */

int cuThreadExchangeStreamCaptureMode(int *mode)
{
    const int before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return 0;
}

int unsafe_call(void)
{
    int code = 0;
    for (struct queue *stream = streams; stream; stream = stream->next) {
        if (!stream->capture || capture_mode == CUDA_STREAM_CAPTURE_MODE_RELAXED) continue;
        stream->spoiled = true;
        code = CAPTURE_UNSUPPORTED;
    }
    return code;
}

int cuStreamIsCapturing(struct queue *stream, int *status)
{
    const bool standard = !stream;
    ENTER_STREAM(stream);
    for (const struct queue *other = streams; other && standard; other = other->next)
        if (other->capture && other->blocks) return CUDA_ERR_STREAM_CAPTURE_IMPLICIT;
    *status = stream->capture != NULL;
    return 0;
}

int cuStreamBeginCapture_v2(struct queue *stream, int mode)
{
    ENTER_STREAM(stream);
    if (mode != 0 || stream->capture) return INVALID_VALUE;
    stream->capture = zeroed(sizeof *stream->capture);
    stream->spoiled = false;
    return 0;
}

int cuStreamEndCapture(struct queue *stream, struct cuda_graph **graph)
{
    ENTER_STREAM(stream);
    *graph = stream->capture;
    stream->capture = NULL;
    return stream->spoiled ? CAPTURE_INVALIDATED : 0;
}

int cuGraphInstantiateWithFlags(struct cuda_graph **copy, struct cuda_graph *graph, uint64_t flags)
{
    (void)flags;
    *copy = zeroed(sizeof **copy);
    for (const struct command *command = graph->first; command; command = command->next)
        append(*copy, command->run, command->data, command->bytes);
    return 0;
}

int cuGraphLaunch(struct cuda_graph *graph, struct queue *stream)
{
    int code = 0;
    for (const struct command *command = graph->first; command && !code; command = command->next)
        code = enqueue(stream, command->run, command->data, command->bytes);
    return code;
}

int cuGraphDestroy(struct cuda_graph *graph)
{
    for (struct command *command = graph->first, *next = NULL; command; command = next) {
        next = command->next;
        free(command);
    }
    free(graph);
    return 0;
}

int cuGraphExecDestroy(struct cuda_graph *graph)
{
    return cuGraphDestroy(graph);
}
