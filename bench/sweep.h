/* One visit to each element of an array, as the judge asks for it and as judge.cl carries it out.
 * The host's, OpenCL's and CUDA's compilers all read this file. */
#ifndef WEFFT_BENCH_SWEEP_H
#define WEFFT_BENCH_SWEEP_H

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if defined __OPENCL_VERSION__ || defined __CUDACC_RTC__
#define int64_t long
#define uint64_t unsigned long
#else
#include <stdint.h>
#endif

/* The tasks. Elements that are not kept count as 0, and become 0 in those that change the array. */
enum {
    SWEEP_FILL,  /* with the random input, */
    SWEEP_TABLE, /* with the random table of a convolution, */
    SWEEP_WIPE,  /* or with other random values */
    SWEEP_WEIGH,
    SWEEP_MATCH,    /* with the input */
    SWEEP_TRUNCATE, /* changes nothing else */
    SWEEP_POISSON,  /* these are the functions of the standard operators */
    SWEEP_CONVOLVE,
    SWEEP_CROSS
};
enum { SWEEP_C2C, SWEEP_R2C, SWEEP_DCT, SWEEP_TWIDDLE };
enum { SWEEP_BATCH = 8, SWEEP_AXES }; /* the batch is an axis after those of the problem */
enum { GPU_GROUPS = 1 << 10, GPU_GROUP_ITEMS = 128, CPU_GROUPS = 64 };

struct sweep {
    int64_t task, transform;
    int64_t single, real, output; /* what the array holds */
    int64_t elements;
    double scale; /* SWEEP_MATCH: of the array over the input */

    /* Of the n points or modes of an axis, the array has room for `stored`, and `kept` count. */
    int64_t ndim, n[SWEEP_AXES], stored[SWEEP_AXES], kept[SWEEP_AXES];

    /* SWEEP_WEIGH: each axis is part of a Fourier transform of `period` points. */
    int64_t period[SWEEP_AXES], chirp[SWEEP_AXES];
    int64_t staggered[2]; /* 1 if a DCT's input, or its output, is even around -1/2 and not 0 */

    /* The box's axes come fastest first, and each adds to the index on its `axis`. */
    int64_t box_ndim;
    struct {
        int64_t axis, start, count, step, stride;
    } box[SWEEP_AXES];
};

/* SWEEP_WEIGH: the sum of the weighted elements, and of their squares.
 * SWEEP_MATCH: in `re` the sum of the squared errors, and that of the input's squares. */
struct sums {
    double re, im, squares;
};

#endif
