/* Handing MPI the buffers themselves, where that is safe. */
#ifndef WEFFT_EXCHANGE_MPI_POINTERS_H
#define WEFFT_EXCHANGE_MPI_POINTERS_H

#include "exchange/transport.h"

/* Collective. Gives METHOD_POINTERS to the pairs that are still staged: those between nodes, or
 * those within a node. If it fails, it says why, and they all stay staged. `setting` is this rank's
 * WEFFT_GPU_AWARE. */
wefft_status pointers_open(struct transport *transport, bool off_node, int setting);

#endif
