/* Whether MPI really carries what lies in the buffers themselves. */
#ifndef WEFFT_EXCHANGE_MPI_PROOF_H
#define WEFFT_EXCHANGE_MPI_PROOF_H

#include "exchange/fabric.h"

/* Collective. Fails on all ranks unless the pairs that take WAY_POINTERS carry a test pattern. */
wefft_status pointers_prove(struct fabric *fabric);

#endif
