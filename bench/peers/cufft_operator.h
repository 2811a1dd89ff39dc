/* The standard operators as a solver would write them with cuFFT: transforms of the whole grid, and
 * a kernel between them. Neither padding, nor truncating, nor scaling is part of it. */
#ifndef WEFFT_BENCH_CUFFT_OPERATOR_H
#define WEFFT_BENCH_CUFFT_OPERATOR_H

#include <cufft.h>
#include <stdbool.h>

struct cufft_operator {
    cufftHandle forward, backward; /* for a real cube of n^3 */
    int n;                         /* even, and at most 1024 */
    bool single, cross;
    void *middle;      /* six grids for the cross product, and else one spectrum */
    const void *table; /* NULL for Poisson's equation */
};

/* Only enqueues, on the default stream. The cross product overwrites `src`. */
bool cufft_operator_start(const struct cufft_operator *job, void *src, void *dst);

#endif
