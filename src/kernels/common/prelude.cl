/* What all kernels share. Build constants:
 *   DOUBLE    1 or 0, the precision of the arithmetic
 *   VECTORS   the lanes of the CPU kernel, which reads its shape as it runs; 0 for a GPU kernel,
 *             which gets each field of struct shape as a constant named shape_FIELD */
#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 cplx;
#else
typedef float real;
typedef float2 cplx;
#endif

#define CPLX(...) PAIR(cplx, __VA_ARGS__)

/* The whole CPU kernel is compiled again for each callback or operator function. The tests define
 * WEFFT_QUICK_BUILD to compile it in a sixth of the time; it then runs several times slower. */
#if VECTORS && CALLBACKS && defined WEFFT_QUICK_BUILD
#pragma clang optimize off
#define INLINE static
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define UNROLLED(counter, count) \
    _Pragma("unroll") for (int counter = 0; counter < (count); counter++)

#if VECTORS
#define JOINED(a, b) a##b
#define VECTOR_OF(name, count) JOINED(name, count)
#define SHAPE_QUALIFIER __constant
SHAPE_FIELDS(SHAPE_READER)
#define SHAPE(field) shape_##field(&nest->shape)
#define LOOP_CAPACITY MAX_LOOPS
#define EACH_LOOP(i) for (int i = 0; i < SHAPE(loops); i++)
#else
#define SHAPE(field) shape_##field
#define LOOP_CAPACITY (PAIR_ITEMS ? MAX_LOOPS : shape_loops)
#define EACH_LOOP(i) UNROLLED (i, shape_loops)
#endif

#if VECTORS || shape_wide
typedef long integer;
typedef ulong natural;
#else
typedef int integer;
typedef uint natural;
#endif

INLINE cplx multiply(cplx a, cplx b)
{
    return CPLX(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* Unlike fmax, it lets a maximum show that a solution has blown up. */
INLINE real larger_or_nan(real a, real b)
{
    return a > b || a != a ? a : b;
}

/* The two parts of exp(-i angle) - 1, exact for an angle under 0.004. */
#if DOUBLE
#define SERIES(angle, square)                 \
    (square) * ((square) * (1.0 / 24) - 0.5), \
        (angle) * ((square) * (1.0 / 6 - (square) * (1.0 / 120)) - 1)
#else
#define SERIES(angle, square) (square) * -0.5F, (angle) * ((square) * (1.0F / 6) - 1)
#endif

/* exp(-2 pi i k / order), for k of up to `bits` bits. Two levels of a table take the top
 * TWIDDLE_BITS each, and the series takes the rest. The finer factors are kept less 1. They are
 * small, and so are their rounding errors: the result is nearly as good as one root. The table ends
 * with the angle of k = 1. */
INLINE cplx root_of_unity(__global const cplx *restrict table, int bits, natural k)
{
    const uint size = 1 << TWIDDLE_BITS;
    const int high = max(bits - TWIDDLE_BITS, 0), low = max(high - TWIDDLE_BITS, 0);
    const cplx coarse = table[(k >> high) % size];
    const cplx fine = table[size + (uint)((k & (((natural)1 << high) - 1)) >> low)];
    const real angle = (real)(k & (((natural)1 << low) - 1)) * table[2 * size].x;
    const cplx rest = CPLX(SERIES(angle, angle * angle));
    return coarse + multiply(coarse, fine + rest + multiply(fine, rest));
}
