/* For peers that work on cudaMalloc arrays of CUDA's first device. Their state starts with these.
 */
#ifndef WEFFT_BENCH_CUDA_ARRAYS_H
#define WEFFT_BENCH_CUDA_ARRAYS_H

#include "../peer.h"

struct cuda_arrays {
    void *at[2]; /* by wefft_side */
};

/* Collective. In place of entry_allocate. */
bool cuda_arrays_allocate(struct entry *entry);
void cuda_arrays_free(struct entry *entry);

/* As in struct peer. */
bool cuda_arrays_wait(struct entry *entry);
bool cuda_arrays_put(struct entry *entry, size_t offset, const void *input, size_t bytes);
bool cuda_arrays_get(struct entry *entry, size_t offset, void *output, size_t bytes);

#define CALL(function, ...) entry_check(entry, (int)function(__VA_ARGS__), #function)

#endif
