/* Moving the pieces that no pass stores into a peer. The passes, transfers and messages of
 * different segments are under way at once, and so are those of several starts. The calling thread
 * drives all of them whenever it waits for one. */
#ifndef WEFFT_EXCHANGE_PIPELINE_H
#define WEFFT_EXCHANGE_PIPELINE_H

#include "exchange/transport.h"

/* Makes the transport's `requests`. */
wefft_status pipeline_open(struct transport *transport);

/* Of one start, from then until it has been waited for. */
struct exchange_state {
    struct place send_buffer, receive_buffer;
    char *send_address, *receive_address; /* if messages go by address */

    /* Event k follows k passes of the step. After `writable`, the receive buffer may be written. */
    struct event *const *events, *writable;
    size_t events_over;
    struct event *transferred[2]; /* see enqueue.h: after its copies, and after NCCL's rounds */
};

/* Where the time of an execution has gone, as far as the waiting thread can see. */
struct stopwatch {
    double latest;    /* the clock's time up to which it has counted */
    double passes;    /* while the queue had work */
    double transfers; /* while a packed segment had not been delivered */
};

enum { HANDLERS = 4 };

/* Zero the fields that are not described. */
struct pipeline {
    const struct transport *transport;
    const struct traffic *traffic;
    struct exchange_state *states; /* one for each of the traffic's starts */
    size_t started;                /* the caller adds one whenever it has set another state */

    /* Once this holds a failure, the device is left alone but the messages go on, so that no other
     * rank waits in vain. */
    wefft_status *status;

    /* For a trial: the clock's time at which to give up, as it then also does when MPI fails. */
    double deadline;             /* or 0 */
    struct stopwatch *stopwatch; /* or NULL */
    bool overlaps;               /* the plan's exchanges overlap its passes */

    size_t completed;
    bool moved; /* something has, in this round of polling */
    struct event *queue_end;
    size_t begun[2 * LANE_KINDS][HANDLERS]; /* segments, by handler; the last counts those over */
};

static inline struct runtime *pipeline_runtime(const struct pipeline *pipeline)
{
    return pipeline->transport->device->runtime;
}

/* Begins whatever can begin, and returns at once. */
void pipeline_poll(struct pipeline *pipeline);

/* Returns when every chunk of the oldest start that is under way has left or landed. */
void pipeline_complete(struct pipeline *pipeline);

/* Returns when the device has finished all that is in its queue, and keeps the segments moving
 * meanwhile. */
void pipeline_await_device(struct pipeline *pipeline);

/* Whether no segment is under way, or waits for its turn. */
bool pipeline_is_idle(const struct pipeline *pipeline);

#endif
