/* judge.cl as a CUDA kernel. */
#ifndef WEFFT_BENCH_CUDA_SWEEP_H
#define WEFFT_BENCH_CUDA_SWEEP_H

#include "../sweep.h"

/* Enqueues a sweep on the default stream, and returns a cudaError_t. Both arrays are the device's.
 */
int cuda_sweep_launch(const struct sweep *sweep, void *array, struct sums *parts);

#endif
