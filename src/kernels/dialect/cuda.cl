/* As much of OpenCL C as the GPU's kernels use, and then what opencl.cl defines, in CUDA C++. NVRTC
 * takes every function for a device function. */
#define __kernel extern "C" __global__
#define __global
#define __local
#define __constant const
#define restrict __restrict__
#define reqd_work_group_size(x, y, z) launch_bounds(x)

#define uchar unsigned char
#define ushort unsigned short
#define uint unsigned int
#define ulong unsigned long
#define INT_MAX 0x7fffffff

#define get_local_id(axis) threadIdx.x
#define get_group_id(axis) blockIdx.x
#define get_global_id(axis) ((size_t)blockIdx.x * blockDim.x + threadIdx.x)
#define barrier(fences) __syncthreads()
#define mul_hi __umul64hi
#define atomic_add(counter, term) atomicAdd((uint *)(counter), term)
#define mem_fence(fences) __threadfence()
#define vload2(place, reals) PAIR(cplx, (reals)[2 * (place)], (reals)[2 * (place) + 1])
#define vstore2(z, place, reals) ((reals)[2 * (place)] = (z).x, (reals)[2 * (place) + 1] = (z).y)

template <class To, class From> To wefft_reinterpret(From from)
{
    union {
        From from;
        To to;
    } both = {from};
    return both.to;
}
#define as_ulong wefft_reinterpret<ulong, double>
#define as_double wefft_reinterpret<double, ulong>

/* ---- Pairs ---- */

template <class Pair> struct wefft_traits {
};
template <> struct wefft_traits<float2> {
    using pair = float2;
    using part = float;
};
template <> struct wefft_traits<double2> {
    using pair = double2;
    using part = double;
};
template <class Pair> using wefft_pair = typename wefft_traits<Pair>::pair;
template <class Pair> using wefft_part = typename wefft_traits<Pair>::part;

template <class Pair> constexpr wefft_pair<Pair> wefft_make(wefft_part<Pair> x, wefft_part<Pair> y)
{
    return {x, y};
}

#define PAIR(type, ...) wefft_make<type>(__VA_ARGS__)

/* Part by part, as in OpenCL C. Being templates, these give way to a caller's own operators. */
#define PAIR_OPERATOR(op, assignment)                                                          \
    template <class Pair> wefft_pair<Pair> operator op(Pair a, Pair b)                         \
    {                                                                                          \
        return {a.x op b.x, a.y op b.y};                                                       \
    }                                                                                          \
    template <class Pair> wefft_pair<Pair> operator op(Pair a, wefft_part<Pair> b)             \
    {                                                                                          \
        return {a.x op b, a.y op b};                                                           \
    }                                                                                          \
    template <class Pair> wefft_pair<Pair> operator op(wefft_part<Pair> a, Pair b)             \
    {                                                                                          \
        return {a op b.x, a op b.y};                                                           \
    }                                                                                          \
    template <class Pair, class Other> wefft_pair<Pair> &operator assignment(Pair &a, Other b) \
    {                                                                                          \
        return a = a op b;                                                                     \
    }
PAIR_OPERATOR(+, +=)
PAIR_OPERATOR(-, -=)
PAIR_OPERATOR(*, *=)
PAIR_OPERATOR(/, /=)

template <class Pair> wefft_pair<Pair> operator-(Pair a)
{
    return {-a.x, -a.y};
}

/* ---- Constants and local memory ---- */

/* The struct comes by value, which puts it in the constant bank, and passes for a pointer. */
template <class Struct, int count> struct wefft_by_value {
    long words[count];
    operator const Struct *() const
    {
        return (const Struct *)words;
    }
    const Struct *operator->() const
    {
        return *this;
    }
};
#if __CUDA_ARCH__ >= 700
#define CONSTANT_PARAMETER(type, words) const __grid_constant__ wefft_by_value<type, words>
#else
#define CONSTANT_PARAMETER(type, words) const wefft_by_value<type, words>
#endif

/* More than 48 KiB must be dynamic, so the host reads from wefft_local_bytes how much to give. */
extern __shared__ long2 wefft_local_memory[];
#define LOCAL_MEMBER(type, name, extents) type name extents;
#define LOCAL_ARRAY(type, name, extents) auto &name = ((wefft_locals *)wefft_local_memory)->name;
#define DECLARE_LOCAL(list) list(LOCAL_ARRAY)
#define LAY_OUT_LOCAL(list) \
    struct wefft_locals {   \
        list(LOCAL_MEMBER)  \
    };                      \
    __device__ unsigned wefft_local_bytes = sizeof(wefft_locals);

/* ---- Assembly ---- */

#ifdef __CUDACC_VER_MAJOR__
#define HAS_PTX 1
#else
#define HAS_PTX 0
#endif

/* From Hopper on, a launch may start while the one ahead of it ends. */
#if HAS_PTX && __CUDA_ARCH__ >= 900
#define AWAIT_PREDECESSOR asm volatile("griddepcontrol.wait;" ::: "memory");
#else
#define AWAIT_PREDECESSOR
#endif

#define WEFFT_CHECK_TYPE(result, function, parameters) \
    static_assert(sizeof(static_cast<result(*) parameters>(function)) > 0);

#define WEFFT_GLOBAL
#define WEFFT_LOCAL
#define WEFFT_CONSTANT const
#define WEFFT_COMPLEX(re, im) wefft_make<wefft_complex>(re, im)
