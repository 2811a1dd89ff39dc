/* What carries chunks from one rank to another, for each method but the pass's own stores. */
#ifndef WEFFT_EXCHANGE_BACKEND_H
#define WEFFT_EXCHANGE_BACKEND_H

#include "exchange/transport.h"

/* Messages between two ranks arrive in order, so three tags do for any number of ranks. */
enum { TAG_CHUNK = 1, TAG_READY, TAG_TAKEN };

/* A segment on its way, at either end. */
struct request {
    const struct segment *segment;
    const struct chunk *chunks;
    char *bytes;          /* where the segment lies: in a ring, or in the buffer itself */
    struct notice notice; /* where a receiver that pulls finds it */
    struct event *transfer;
    struct runtime *mover; /* whose event that is */
    int message_count, messages_over, receipt_count;
    MPI_Request messages[MOST_MESSAGES], receipts[MOST_MESSAGES / 2];
};

/* Room for one more request. */
static inline MPI_Request *request_add_message(struct request *request)
{
    request->messages[request->message_count] = MPI_REQUEST_NULL;
    return &request->messages[request->message_count++];
}

/* Each call starts some requests. The request's next handler begins when they are complete. */
struct backend {
    /* Offers the segment. Afterwards its bytes are free. */
    wefft_status (*send)(const struct transport *transport, struct request *request);

    /* Asks for the segment. Afterwards it is at `bytes`, or else where `find` says. */
    wefft_status (*receive)(const struct transport *transport, struct request *request);

    /* NULL unless the receiver pulls. Gives NULL if the sender's memory is gone. */
    char *(*find)(const struct transport *transport, const struct request *request);
};

extern const struct backend backend_copies, backend_shared, backend_messages;

/* For those that pull: notices that the segment is ready, and that it has been taken. */
wefft_status backend_offer(const struct transport *transport, struct request *request);
wefft_status backend_await(const struct transport *transport, struct request *request);
wefft_status backend_acknowledge(const struct transport *transport, struct request *request);

#endif
