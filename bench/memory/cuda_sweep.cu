#include <cmath>
#include <cstdint>

extern "C" {
#include "cuda_sweep.h"
}

#include "../judge.cl"

static __global__ void __launch_bounds__(GPU_GROUP_ITEMS)
    sweep_array(struct sweep sweep, void *data, struct sums *parts)
{
    parts[blockIdx.x * blockDim.x + threadIdx.x] =
        sweep_part(&sweep, data, blockIdx.x, gridDim.x, threadIdx.x, blockDim.x);
}

int cuda_sweep_launch(const struct sweep *sweep, void *array, struct sums *parts)
{
    cudaGetLastError(); // forgets an earlier contender's failure, such as a refused allocation
    sweep_array<<<unsigned(GPU_GROUPS), unsigned(GPU_GROUP_ITEMS)>>>(*sweep, array, parts);
    return cudaGetLastError();
}
