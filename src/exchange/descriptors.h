/* Passing file descriptors between the ranks of a node.
 *
 * The sockets have abstract names, and shared memory has none at all, so even a killed job leaves
 * no file behind. A connection is kept only if its other end has this user's id, and knows a secret
 * that has travelled through MPI alone. */
#ifndef WEFFT_EXCHANGE_DESCRIPTORS_H
#define WEFFT_EXCHANGE_DESCRIPTORS_H

#include "exchange/communicator.h"

struct sockets {
    int *to;         /* each rank of the node; -1 if there is none */
    uint64_t shifts; /* numbers the messages, so that one left unread is never taken for another */
};

/* Collective over `node`. Fills in the sockets. */
void descriptors_connect(const struct communicator *node, struct sockets *sockets);

/* Collective over `node`, and all pass the same `distance`: sends `descriptor`, unless it is -1, to
 * the rank that far above, and receives what the rank that far below has sent, or -1. Returns false
 * if this rank is to blame for a loss. */
bool descriptors_shift(const struct communicator *node, struct sockets *sockets, int distance,
                       int descriptor, int *received);

#endif
