/* What all kernels share. Build constants:
 *   DOUBLE    1 or 0, the precision of the arithmetic
 *   VECTORS   1 for the CPU kernel, which reads its shape as it runs; 0 for a GPU kernel, which
 * gets each field of struct shape as a constant named shape_FIELD */
#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 cplx;
#else
typedef float real;
typedef float2 cplx;
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED(counter, count) \
    _Pragma("unroll") for (int counter = 0; counter < (count); counter++)

#if VECTORS
#define SHAPE(field) (nest->shape.field)
#define LOOP_ROOM MAX_LOOPS
#define EACH_LOOP(i) for (int i = 0; i < SHAPE(loops); i++)
#else
#define SHAPE(field) shape_##field
#define LOOP_ROOM shape_loops
#define EACH_LOOP(i) UNROLLED (i, shape_loops)
#endif

#if VECTORS || shape_wide
typedef long index;
typedef ulong natural;
#else
typedef int index;
typedef uint natural;
#endif

INLINE cplx multiply(cplx a, cplx b)
{
    return (cplx)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* exp(-2 pi i k / order), from a table with a level for every TWIDDLE_BITS of k, coarsest first.
 * The finer levels hold their roots less 1. Those are small, and so are their rounding errors: the
 * result is nearly as good as one root, however many levels there are. */
INLINE cplx root_of_unity(__global const cplx *restrict table, int bits, natural k)
{
    const uint size = 1 << TWIDDLE_BITS;
    int shift = max(bits - TWIDDLE_BITS, 0);
    const cplx coarse = table[(k >> shift) % size];
    cplx fine = 0;
    while (shift > 0) {
        k &= ((natural)1 << shift) - 1;
        shift = max(shift - TWIDDLE_BITS, 0);
        table += size;
        const cplx finer = table[k >> shift];
        fine += finer + multiply(fine, finer);
    }
    return coarse + multiply(coarse, fine);
}
