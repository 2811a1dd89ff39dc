/* What carries chunks from one rank to another, for each way but the pass's own stores. */
#ifndef WEFFT_EXCHANGE_CARRIER_H
#define WEFFT_EXCHANGE_CARRIER_H

#include "exchange/fabric.h"

/* Messages between two ranks arrive in order, so three tags do for any number of ranks. */
enum { TAG_CHUNK = 1, TAG_READY, TAG_TAKEN };

/* A batch on its way, at either end. */
struct flight {
    const struct batch *batch;
    const struct chunk *chunks;
    char *bytes;          /* where the batch lies: in a ring, or in the buffer itself */
    struct notice notice; /* where a receiver that pulls finds it */
    struct event *transfer;
    struct runtime *mover; /* whose event that is */
    int request_count;
    MPI_Request requests[MOST_MESSAGES];
};

/* Room for one more request. */
static inline MPI_Request *flight_request(struct flight *flight)
{
    flight->requests[flight->request_count] = MPI_REQUEST_NULL;
    return &flight->requests[flight->request_count++];
}

/* Each call starts some requests. The flight's next stage begins when they are complete. */
struct carrier {
    /* Offers the batch. Afterwards its bytes are free. */
    wefft_status (*send)(const struct fabric *fabric, struct flight *flight);

    /* Asks for the batch. Afterwards it is at `bytes`, or else where `find` says. */
    wefft_status (*receive)(const struct fabric *fabric, struct flight *flight);

    /* NULL unless the receiver pulls. Gives NULL if the sender's memory is gone. */
    char *(*find)(const struct fabric *fabric, const struct flight *flight);
};

extern const struct carrier carrier_copies, carrier_shared, carrier_messages;

/* For those that pull: notices that the batch is ready, and that it has been taken. */
wefft_status carrier_offer(const struct fabric *fabric, struct flight *flight);
wefft_status carrier_await(const struct fabric *fabric, struct flight *flight);
wefft_status carrier_acknowledge(const struct fabric *fabric, struct flight *flight);

#endif
