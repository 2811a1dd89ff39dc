/* The shared route: the receiver uploads each chunk straight from the sender's ring. */
#ifndef WEFFT_EXCHANGE_SHARED_SHARED_H
#define WEFFT_EXCHANGE_SHARED_SHARED_H

#include "exchange/transport.h"

/* Collective. Opens the rings, and gives the route to the pairs of a node that are still staged, if
 * they carry a test pattern. Every rank of a node passes the same `allowed`. */
wefft_status shared_open(struct transport *transport, bool allowed);

#endif
