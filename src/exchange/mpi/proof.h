/* Whether MPI really carries what lies in the buffers themselves. */
#ifndef WEFFT_EXCHANGE_MPI_PROOF_H
#define WEFFT_EXCHANGE_MPI_PROOF_H

#include "exchange/transport.h"

/* Collective. Fails on all ranks unless the pairs that take METHOD_POINTERS carry a test pattern.
 */
wefft_status pointers_prove(struct transport *transport);

#endif
