/* A rank's box as MPI datatypes. */
#ifndef WEFFT_EXCHANGE_DATATYPES_H
#define WEFFT_EXCHANGE_DATATYPES_H

#include "exchange/communicator.h"
#include "problem/spec.h"

/* As wefft_plan_datatypes. Leaves both alone if it fails. */
wefft_status datatypes_create(const struct spec *spec, wefft_side side, int rank,
                              MPI_Datatype *memory, MPI_Datatype *file);

#endif
