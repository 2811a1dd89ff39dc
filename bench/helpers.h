/* What the programs in this folder share. C and CUDA C++ both read this file. */
#ifndef WEFFT_BENCH_HELPERS_H
#define WEFFT_BENCH_HELPERS_H

#include <errno.h>
#include <stdlib.h>
#include <wefft.h>

/* Ends the whole job if not. */
static inline void insist(bool holds, const char *failure)
{
    if (holds) return;
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, failure);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static inline void check(wefft_status status)
{
    insist(status == WEFFT_OK, wefft_error_message());
}

static inline int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Leaves the values sorted. */
static inline double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}

#endif
