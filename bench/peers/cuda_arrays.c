#include "cuda_arrays.h"

#include <cuda_runtime_api.h>

static void **arrays_of(const struct entry *entry)
{
    return ((struct cuda_arrays *)entry->state)->at;
}

bool cuda_arrays_allocate(struct entry *entry)
{
    return entry_allocate(entry) && CALL(cudaMalloc, &arrays_of(entry)[0], entry->box[0].bytes) &&
           CALL(cudaMalloc, &arrays_of(entry)[1], entry->box[1].bytes);
}

void cuda_arrays_free(struct entry *entry)
{
    cudaFree(arrays_of(entry)[0]);
    cudaFree(arrays_of(entry)[1]);
}

bool cuda_arrays_wait(struct entry *entry)
{
    return entry_check(entry, (int)cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

bool cuda_arrays_put(struct entry *entry, size_t offset, const void *input, size_t bytes)
{
    return CALL(cudaMemcpy, (char *)arrays_of(entry)[WEFFT_INPUT] + offset, input, bytes,
                cudaMemcpyHostToDevice);
}

bool cuda_arrays_get(struct entry *entry, size_t offset, void *output, size_t bytes)
{
    return CALL(cudaMemcpy, output, (char *)arrays_of(entry)[WEFFT_OUTPUT] + offset, bytes,
                cudaMemcpyDeviceToHost);
}
