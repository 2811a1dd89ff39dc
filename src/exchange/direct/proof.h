/* Finding the pairs of ranks for which the direct route works. */
#ifndef WEFFT_EXCHANGE_DIRECT_PROOF_H
#define WEFFT_EXCHANGE_DIRECT_PROOF_H

#include "exchange/fabric.h"

/* Collective over the node. Gives the route to the pairs that carry a test pattern. With
 * `separate`, ranks that share a GPU do as if each had its own. */
wefft_status direct_prove(struct fabric *fabric, bool separate);

/* Collective over the node. Says how buffers are shared from now on, after links have changed. */
void direct_count_peers(struct fabric *fabric);

#endif
