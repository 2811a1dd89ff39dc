/* The kernels are OpenCL C, but for what CUDA C++ cannot be taught to read. This file and cuda.cl
 * each define that: */

/* Some drivers print the number of warnings on stderr. The option -w would also silence those that
 * callbacks.cl turns into errors. */
#pragma clang diagnostic ignored "-Weverything"
#pragma clang diagnostic error "-Wimplicit-function-declaration"
#pragma clang diagnostic error "-Wint-conversion"

/* A vector of two numbers. */
#define PAIR(type, ...) ((type)(__VA_ARGS__))

/* A kernel's parameter that points to a constant struct, of which it reads so many 64-bit words. */
#define CONSTANT_PARAMETER(type, words) __constant type *

/* Whether the compiler is NVIDIA's, and takes its assembly language. */
#if defined __NV_CL_C_VERSION || defined cl_nv_pragma_unroll
#define HAS_PTX 1
#else
#define HAS_PTX 0
#endif

/* Comes before a kernel's first access to memory that the one ahead of it in the queue may use. */
#define AWAIT_PREDECESSOR

/* A kernel lists its arrays in local memory as X(type, name, extents). It gives that list to the
 * first of these before it, and to the second in its body. A program has one such list. */
#define LAY_OUT_LOCAL(list)
#define DECLARE_LOCAL(list) list(LOCAL_ARRAY)
#define LOCAL_ARRAY(type, name, extents) type __local name extents;

/* Fails to compile unless the function has just this type. A mere call would convert numbers, and
 * copy a real into both parts of a complex value. */
#define WEFFT_CHECK_TYPE(result, function, parameters) result function parameters;

/* For callbacks that are to build under both runtimes. */
#define WEFFT_GLOBAL __global
#define WEFFT_LOCAL __local
#define WEFFT_CONSTANT __constant
#define WEFFT_COMPLEX(re, im) ((wefft_complex)((wefft_real)(re), (wefft_real)(im)))
