/* Whether MPI or NCCL really carries what lies in the buffers themselves. */
#ifndef WEFFT_EXCHANGE_PROOF_H
#define WEFFT_EXCHANGE_PROOF_H

#include "exchange/transport.h"

/* Collective. Gives the method to the pairs that are still staged: those between nodes, or those
 * within a node. Unless they carry a test pattern, it fails on all ranks, and they stay staged. */
wefft_status proof_of_method(struct transport *transport, bool off_node, enum method method);

#endif
