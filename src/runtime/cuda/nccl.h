/* NVIDIA's library for messages between GPUs. Its communicators are opened so that no call waits
 * for another rank: a call only starts its work, and nccl_poll tells when that is done.
 *
 * `cuda` is a CUDA runtime. A communicator serves one thread at a time. */
#ifndef WEFFT_RUNTIME_CUDA_NCCL_H
#define WEFFT_RUNTIME_CUDA_NCCL_H

#include "runtime/runtime.h"

struct nccl; /* an ncclComm_t */

/* ncclUniqueId */
struct nccl_id {
    char bytes[128];
};

/* Finds the library, or says why there is none. All other calls need it. */
wefft_status nccl_load(void);

/* One rank makes the id, and all open a communicator with it. Close that even if this fails. */
wefft_status nccl_make_id(struct nccl_id *id);
wefft_status nccl_open(struct runtime *cuda, const struct nccl_id *id, int rank, int ranks,
                       struct nccl **nccl);

/* Fails if the communicator has. `ready` says whether it can take the next call. */
wefft_status nccl_poll(struct nccl *nccl, bool *ready);

/* A group of messages runs as a whole, in `queue`. It is enqueued once the communicator is ready
 * again. Each group that has begun must be ended. */
wefft_status nccl_begin_group(struct runtime *cuda);
wefft_status nccl_add_message(struct nccl *nccl, struct queue *queue, bool incoming, int peer,
                              char *start, int64_t bytes);
wefft_status nccl_end_group(struct runtime *cuda);

/* Both accept NULL. The first delivers what has been sent. The second drops it, and ends the
 * kernels that wait for messages. */
void nccl_close(struct nccl *nccl);
void nccl_abort(struct nccl *nccl);

#endif
