// What NVRTC gives every program, as far as wefft's kernels and the tests' callbacks use it.
#include "kernel_abi.h"

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDA_ARCH__ 900
#define __global__ __attribute__((stand_in_global))
#define __device__
#define __shared__
#define __grid_constant__

using size_t = unsigned long;
template <class Part> struct alignas(2 * sizeof(Part)) stand_in_pair {
    Part x, y;
};
using float2 = stand_in_pair<float>;
using double2 = stand_in_pair<double>;
using long2 = stand_in_pair<long>;
using uint2 = stand_in_pair<unsigned>;
struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

stand_in_thread stand_in_self;
long2 wefft_local_memory[(228 << 10) / sizeof(long2)];

#define threadIdx (uint2{stand_in_self.number, 0})
#define blockIdx (uint2{stand_in_self.block, 0})
#define blockDim (uint2{stand_in_self.threads, 1})

static void __syncthreads()
{
    stand_in_self.synchronize();
}

template <class Number> static Number min(Number a, Number b)
{
    return a < b ? a : b;
}

template <class Number> static Number max(Number a, Number b)
{
    return a > b ? a : b;
}

static size_t __umul64hi(size_t a, size_t b)
{
    return (unsigned __int128)a * b >> 64;
}

template <class Number> static Number atomicAdd(Number *sum, long term)
{
    return (*sum += term) - term;
}

static void __trap()
{
    stand_in_self.trap();
}

static void __threadfence()
{
}

template <auto kernel, class... Parameter>
static constexpr stand_in_kernel stand_in_describe(void (*)(Parameter...))
{
    struct Call { // a list in braces is evaluated in order
        Call(const Parameter &...values)
        {
            kernel(values...);
        }
    };
    stand_in_kernel described = {[](unsigned char *parameters, const unsigned *offset) {
                                     Call{*(Parameter *)(parameters + *offset++)...};
                                 },
                                 {sizeof(Parameter)...}};
    const unsigned alignments[] = {alignof(Parameter)...};
    for (unsigned i = 0, end = 0; i < sizeof...(Parameter);
         end = described.offsets[i] + described.sizes[i], i++)
        described.offsets[i] = (end + alignments[i] - 1) / alignments[i] * alignments[i];
    return described;
}
