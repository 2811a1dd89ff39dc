/* Finding the pairs of ranks for which the direct route works. */
#ifndef WEFFT_EXCHANGE_DIRECT_PROOF_H
#define WEFFT_EXCHANGE_DIRECT_PROOF_H

#include "exchange/transport.h"

/* Collective over the node. Gives the route to the pairs that carry a test pattern. With
 * `separate`, ranks that share a GPU do as if each had its own. */
wefft_status direct_prove(struct transport *transport, bool separate);

/* Collective over the node. Says how buffers are shared from now on, after links have changed. */
void direct_count_peers(struct transport *transport);

#endif
