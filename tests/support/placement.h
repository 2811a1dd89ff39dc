/* Executing a plan on arrays in any kind of memory. */
#ifndef TESTS_PLACEMENT_H
#define TESTS_PLACEMENT_H

#include "arrays.h"

/* Where the caller's arrays are. Odd offsets are the least aligned that the kind allows. Even a CPU
 * must copy host arrays that are askew by 8 bytes. */
enum placement {
    IN_BUFFERS,
    IN_REACHABLE_BUFFERS,
    AT_ODD_OFFSETS,
    AT_OFFSETS,
    ON_HOST,
    ASKEW_ON_HOST
};

struct trial {
    MPI_Comm comm;
    wefft_context *context;
    const wefft_problem *problem;
    wefft_plan *plan;
    enum placement memory;
};

/* Collective. Adds the arrays to the execution, with any workspace and some fields that leave the
 * result as it is. Also checks that `src` is preserved. In place, `dst` gets the input first. */
void trial_execute(const struct trial *trial, wefft_execution execution, struct array *src,
                   struct array *dst);

#endif
