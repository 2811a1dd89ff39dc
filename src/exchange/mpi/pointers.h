/* Finding out whether MPI can be handed the buffers themselves. */
#ifndef WEFFT_EXCHANGE_MPI_POINTERS_H
#define WEFFT_EXCHANGE_MPI_POINTERS_H

#include "exchange/fabric.h"

/* Collective. Gives WAY_POINTERS to all pairs that are still staged, or to none. `setting` is this
 * rank's WEFFT_GPU_AWARE. */
wefft_status pointers_open(struct fabric *fabric, int setting);

#endif
