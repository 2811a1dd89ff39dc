/* Passing file descriptors between the ranks of a node.
 *
 * The sockets have abstract names, and shared memory has none at all, so even a killed job leaves
 * no file behind. A connection is kept only if its other end has this user's id, and knows a secret
 * that has travelled through MPI alone. */
#ifndef WEFFT_EXCHANGE_MAIL_H
#define WEFFT_EXCHANGE_MAIL_H

#include "exchange/team.h"

/* Collective over `node`. Gives each other rank's socket, or -1 if there is none. */
void mail_connect(const struct team *node, int *sockets);

/* Collective over `node`, and all pass the same `distance`: sends `descriptor`, unless it is -1, to
 * the rank that far above, and returns what the rank that far below has sent, or -1. */
int mail_shift(const struct team *node, const int *sockets, int distance, int descriptor);

#endif
