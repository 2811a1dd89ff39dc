/* Calls of CUDA's driver that tests make and the library does not, listed as in its driver.h. */
#ifndef TESTS_CUDA_EXTRAS_H
#define TESTS_CUDA_EXTRAS_H

#include "runtime/cuda/driver.h"

struct cuda_graph;

/* clang-format off */
#define CUDA_EXTRA_FUNCTIONS(X)                                                         \
    X(cuCtxSetCurrent, , struct cuda_context *)                                         \
    X(cuCtxSynchronize, , void)                                                         \
    X(cuMemAllocManaged, , void **, size_t, unsigned)                                   \
    X(cuMemAllocAsync, , void **, size_t, struct queue *)                               \
    X(cuMemFreeAsync, , void *, struct queue *)                                         \
    X(cuStreamCreate, , struct queue **, unsigned)                                      \
    X(cuStreamBeginCapture, _v2, struct queue *, int)                                   \
    X(cuStreamEndCapture, , struct queue *, struct cuda_graph **)                       \
    X(cuGraphInstantiateWithFlags, , struct cuda_graph **, struct cuda_graph *, uint64_t) \
    X(cuGraphLaunch, , struct cuda_graph *, struct queue *)                             \
    X(cuGraphDestroy, , struct cuda_graph *)                                            \
    X(cuGraphExecDestroy, , struct cuda_graph *)
/* clang-format on */

#endif
