/* Streams and events. */
#include "streams.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

struct event {
    struct queue *stream;
    int64_t after; /* so many of its commands */
    bool polled, captured;
};

struct queue *streams;
static struct queue *defaults[MOST_GPUS];

static struct queue *new_stream(void)
{
    struct queue *stream = zeroed(sizeof *stream);
    *stream = (struct queue){.next = streams, .context = current_context()};
    return streams = stream;
}

struct queue *resolve(struct queue *stream)
{
    struct queue **standard = &defaults[current_context()->gpu];
    if ((uintptr_t)stream <= 2) return *standard ? *standard : (*standard = new_stream());
    return stream->destroyed || stream->context != current_context() ? NULL : stream;
}

/* ---- Running ---- */

/* Runs the stream's commands up to this count. Returns NULL, or what holds it up. */
static const char *advance(struct queue *stream, int64_t count)
{
    const char *obstacle = NULL;
    if (!stream || cuCtxPushCurrent_v2(stream->context) != 0) return NULL;
    while (stream->done < count && stream->pending.first && !stream->context->dead) {
        struct command *command = stream->pending.first;
        if (command->try && (obstacle = command->try(command->data))) break;
        if (command->run) command->run(command->data);
        stream->pending.first = command->next;
        stream->done++;
        free(command);
    }
    cuCtxPopCurrent_v2(&(struct cuda_context *){NULL});
    return obstacle;
}

/* Other processes cannot ask for the commands that they wait for. */
static void *serve_peers(void *unused)
{
    for (;; usleep(5000)) {
        LOCK();
        for (struct queue *stream = streams; stream; stream = stream->next) {
            advance(stream, stream->overdue);
            stream->overdue = stream->shared;
        }
    }
    return unused;
}

static void start_serving(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve_peers, NULL) != 0) abort();
    pthread_detach(thread);
}

/* Lets the other threads in, unless the caller has entered twice. */
static void nap(void)
{
    unlock(&(bool){true});
    usleep(50);
    lock();
}

/* The lock may stay held, so this must serve the peers too. */
static void drain(struct queue *stream, int64_t count)
{
    const double deadline = clock_seconds() + variable("STAND_IN_PATIENCE", 120);
    for (const char *obstacle = NULL; (obstacle = advance(stream, count)); nap()) {
        for (struct queue *other = streams; other; other = other->next)
            advance(other, other->shared);
        if (clock_seconds() < deadline) continue;
        fprintf(stderr, "stand-in: deadlock; a stream waits for %s\n", obstacle);
        abort();
    }
}

void drain_all(void)
{
    for (struct queue *stream = streams; stream; stream = stream->next)
        drain(stream, INT64_MAX);
}

/* ---- Enqueueing ---- */

void append(struct cuda_graph *list, const struct command *command, const void *data)
{
    struct command *copy = zeroed(sizeof *copy + command->bytes);
    *copy = (struct command){NULL, command->run, command->try, command->bytes};
    memcpy(copy->data, data, command->bytes);
    *(list->first ? &list->last->next : &list->first) = copy;
    list->last = copy;
}

static const char *reach_event(void *data)
{
    const struct event *event = data;
    return advance(event->stream, event->after);
}

int enqueue_command(struct queue *stream, const struct command *command, const void *data)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    ENTER_STREAM(stream);
    append(stream->capture ? stream->capture : &stream->pending, command, data);
    ++*(stream->capture ? &stream->captured : &stream->enqueued);
    if (stream->capture || !command->try || command->try == reach_event) return 0;
    stream->shared = stream->enqueued;
    return pthread_once(&once, start_serving);
}

int enqueue(struct queue *stream, void (*run)(void *data), const void *data, size_t bytes)
{
    return enqueue_command(stream, &(struct command){.run = run, .bytes = bytes}, data);
}

int enqueue_shared(struct queue *stream, const char *(*try)(void *data), const void *data,
                   size_t bytes)
{
    return enqueue_command(stream, &(struct command){.try = try, .bytes = bytes}, data);
}

/* ---- Streams ---- */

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

int cuStreamCreateWithPriority(struct queue **stream, unsigned flags, int priority)
{
    (void)priority;
    return cuStreamCreate(stream, flags);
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

static int outcome(void)
{
    return current_context()->dead ? LAUNCH_FAILED : 0;
}

int cuStreamSynchronize(struct queue *stream)
{
    ENTER_STREAM(stream);
    if (stream->capture) stream->origin->spoiled = true;
    drain(stream, INT64_MAX);
    return stream->capture ? CAPTURE_UNSUPPORTED : outcome();
}

int cuStreamQuery(struct queue *stream)
{
    ENTER_STREAM(stream);
    if (unsafe_call()) return CAPTURE_UNSUPPORTED;
    return advance(stream, INT64_MAX) ? CUDA_ERR_NOT_READY : outcome();
}

/* ---- Events ---- */

int cuStreamWaitEvent(struct queue *stream, struct event *event, unsigned flags)
{
    ENTER_STREAM(stream);
    if (flags || !event || (stream->capture && !event->captured)) return INVALID_VALUE;
    if (!event->captured) return enqueue_shared(stream, reach_event, event, sizeof *event);
    if (stream == event->stream->origin) event->stream->joined = event->after;
    stream->capture = event->stream->capture;
    stream->origin = event->stream->origin;
    return 0;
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
    const bool captured = stream->capture != NULL;
    *event =
        (struct event){stream, captured ? stream->captured : stream->enqueued, false, captured};
    return 0;
}

int cuEventSynchronize(struct event *event)
{
    ENTER();
    if (event->captured) return CAPTURE_UNSUPPORTED;
    drain(event->stream, event->after);
    return outcome();
}

int cuEventQuery(struct event *event)
{
    ENTER();
    const bool first = !event->polled;
    event->polled = true;
    if (event->captured) return CAPTURE_UNSUPPORTED;
    return first || reach_event(event) ? CUDA_ERR_NOT_READY : outcome();
}
