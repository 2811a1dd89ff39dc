/* The routes through host memory. A sender downloads each chunk into a slot of its ring; the routes
 * differ in how the receiver gets at it. */
#ifndef WEFFT_EXCHANGE_STAGED_STAGED_H
#define WEFFT_EXCHANGE_STAGED_STAGED_H

#include "exchange/fabric.h"

/* Messages between two ranks arrive in order, so three tags do for any number of ranks. */
enum { TAG_CHUNK = 1, TAG_READY, TAG_TAKEN };

/* Between nodes a chunk goes in packets, under Open MPI's eager limit for TCP. */
enum { PACKET_BYTES = 60 << 10, MOST_PACKETS = (CHUNK_BYTES + PACKET_BYTES - 1) / PACKET_BYTES };

/* A chunk on its way, at either end. */
struct message {
    int peer, bytes;
    int slot;        /* in this rank's ring */
    int sender_slot; /* in the sender's ring, for routes that tell it */
    int request_count;
    MPI_Request requests[MOST_PACKETS];
};

/* Room for one more request. */
static inline MPI_Request *message_request(struct message *message)
{
    message->requests[message->request_count] = MPI_REQUEST_NULL;
    return &message->requests[message->request_count++];
}

/* Each call starts some requests. The message's next stage begins when they are complete. */
struct staged_route {
    /* Offers the downloaded chunk. Afterwards its slot is free. */
    wefft_status (*send)(const struct fabric *fabric, struct message *message);

    /* Asks for the chunk. Afterwards it can be uploaded from where `find` says. */
    wefft_status (*receive)(const struct fabric *fabric, struct message *message);
    const char *(*find)(const struct fabric *fabric, const struct message *message);

    /* Follows the upload. */
    wefft_status (*acknowledge)(const struct fabric *fabric, struct message *message);
};

extern const struct staged_route route_shared, route_mpi;

/* Collective. Pins the rings, and if `may_share` gives the shared route to the pairs that pass its
 * proof. */
wefft_status staged_open(struct fabric *fabric, bool may_share);
void staged_close(struct fabric *fabric);

/* Collective over the node. `descriptor` is that of the outgoing ring, or -1. */
wefft_status route_shared_open(struct fabric *fabric, int descriptor);

#endif
