/* Trials of the mpi route, which send bytes just as an exchange would. */
#ifndef WEFFT_EXCHANGE_MPI_TRIAL_H
#define WEFFT_EXCHANGE_MPI_TRIAL_H

#include "exchange/fabric.h"

/* Collective. Fails on all ranks unless the pairs that take WAY_POINTERS carry a test pattern. */
wefft_status trial_prove_pointers(struct fabric *fabric);

/* Collective. Sets the size of the messages between nodes. */
wefft_status trial_choose_packets(struct fabric *fabric);

#endif
