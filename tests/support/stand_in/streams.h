/* What streams.c and graphs.c share. */
#ifndef TESTS_STAND_IN_STREAMS_H
#define TESTS_STAND_IN_STREAMS_H

#include "stand_in.h"

/* One of the two functions is set. */
struct command {
    struct command *next;
    void (*run)(void *data);
    const char *(*try)(void *data);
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
    struct cuda_graph pending;
    int64_t enqueued, done;
    int64_t shared, overdue; /* commands up to the last that is shared: now, and a while ago */
    bool destroyed, blocks;  /* with the default stream, as far as captures go */

    /* A capture takes in the streams that wait for its events, until the first has waited for all
     * that they have enqueued. Its graph runs their commands in the order of the calls. */
    struct cuda_graph *capture;
    struct queue *origin;
    int64_t captured, joined;
    bool spoiled;
};

extern struct queue *streams;

/* NULL if it is not a stream of the current context. */
struct queue *resolve(struct queue *stream);

#define ENTER_STREAM(stream)  \
    ENTER();                  \
    stream = resolve(stream); \
    if (!stream) return INVALID_HANDLE

/* Both copy the command, whose data is elsewhere. */
void append(struct cuda_graph *list, const struct command *command, const void *data);
int enqueue_command(struct queue *stream, const struct command *command, const void *data);

#endif
