/* Plain cudaMalloc arrays of CUDA's first device. All work is on the default stream. */
#include <cuda_runtime_api.h>

#include "../peer.h"
#include "cuda_sweep.h"

static bool allocate(struct entry *entry, size_t bytes, void **array)
{
    return CHECKED(cudaMalloc, array, bytes);
}

static void free_array(struct entry *entry, void *array)
{
    (void)entry;
    cudaFree(array);
}

static bool copy(struct entry *entry, void *from, void *to, size_t bytes)
{
    return CHECKED(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDeviceToDevice, NULL);
}

static bool finish(struct entry *entry)
{
    return entry_check(entry, (int)cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

static size_t run_sweep(struct entry *entry, const struct sweep *sweep, void *array,
                        struct sums *parts)
{
    static void *device_parts; /* kept for the whole run */
    const size_t items = (size_t)GPU_GROUPS * GPU_GROUP_ITEMS, bytes = items * sizeof *parts;
    const bool well = (device_parts || CHECKED(cudaMalloc, &device_parts, bytes)) &&
                      CHECKED(cuda_sweep_launch, sweep, array, device_parts) &&
                      CHECKED(cudaMemcpy, parts, device_parts, bytes, cudaMemcpyDeviceToHost);
    return well ? items : 0;
}

const struct memory memory_cuda = {.runtime = WEFFT_CUDA,
                                   .allocate = allocate,
                                   .free = free_array,
                                   .copy = copy,
                                   .wait = finish,
                                   .sweep = run_sweep};
