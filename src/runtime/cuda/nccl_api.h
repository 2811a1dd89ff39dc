/* As much of NCCL's API as wefft uses. The library is found at run time. */
#ifndef WEFFT_RUNTIME_CUDA_NCCL_API_H
#define WEFFT_RUNTIME_CUDA_NCCL_API_H

#include "runtime/cuda/nccl.h"

/* In nccl.h: ncclInProgress and ncclUint8. */
enum { NCCL_IN_PROGRESS = 7, NCCL_UINT8 = 1 };

/* ncclConfig_t as it was in version 2.14. Later versions fill in their other fields themselves. */
struct nccl_config {
    size_t size;
    unsigned magic, version;
    int blocking;
};

#define NCCL_NONBLOCKING                                 \
    {                                                    \
        sizeof(struct nccl_config), 0xcafebeef, 21400, 0 \
    }

/* X(name, an empty suffix, the types of its parameters). All return an ncclResult_t. */
/* clang-format off */
#define NCCL_FUNCTIONS(X)                                                                       \
    X(ncclGetVersion, , int *)                                                                  \
    X(ncclGetUniqueId, , struct nccl_id *)                                                      \
    X(ncclCommInitRankConfig, , struct nccl **, int, struct nccl_id, int, struct nccl_config *) \
    X(ncclCommGetAsyncError, , struct nccl *, int *)                                            \
    X(ncclCommDestroy, , struct nccl *)                                                         \
    X(ncclCommAbort, , struct nccl *)                                                           \
    X(ncclSend, , const void *, size_t, int, int, struct nccl *, struct queue *)                \
    X(ncclRecv, , void *, size_t, int, int, struct nccl *, struct queue *)
/* clang-format on */

/* The same for those without parameters. */
#define NCCL_GROUP_FUNCTIONS(X) X(ncclGroupStart, , void) X(ncclGroupEnd, , void)

#endif
