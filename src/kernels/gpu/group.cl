/* What a GPU's kernel has once, however many passes it runs. */

/* A work-item's tile, its field, its line among those of the field, and its number among those that
 * share the line. While a transform has no such field, it is idle, and only keeps to the barriers.
 */
struct thread {
    natural group;
    int field, line, item;
    int order; /* in which it takes the butterflies of its present stage */
    bool idle;
};

INLINE cplx cplx_of(value v)
{
    return CPLX(v.re, v.im);
}

INLINE cplx conjugate(cplx z)
{
    return CPLX(z.x, -z.y);
}

/* NVIDIA's compilers heed a limit on registers only if they do not know the size of a work-group.
 */
#if HAS_PTX && shape_registers
#define GROUP_OF(items)
#else
#define GROUP_OF(items) __attribute__((reqd_work_group_size(items, 1, 1)))
#endif

/* A count that other work-groups raise. */
INLINE uint peek(__global uint *counter)
{
#if HAS_PTX
    uint seen;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
    return seen;
#else
    return *(volatile __global uint *)counter;
#endif
}

#define TABLE_ARGUMENTS(own)                                                                    \
    own##roots, own##twiddles, own##load_roots, own##store_roots, own##filter, own##conjugator, \
        own##scale

/* The local memory of a kernel with one pass: the tile, and after it the twiddle's factors. */
#define TILE_CELLS                                                                        \
    (shape_radix1 || IS_TWO_FOR_ONE(shape_body) || shape_load == LOAD_PARTNERS_IN_LINE || \
             shape_store_ops & OP_SPLIT                                                   \
         ? (TILE_LINES * shape_pitch + shape_words - 1) / shape_words                     \
         : 1)
#define TILE_ARRAYS(X)                                                      \
    X(cplx, tile, [TILE_CELLS + (shape_twiddled ? WIDTH * FIRST_HELD : 0)]) \
    ARG_ARRAYS(X, GROUP_ITEMS)

#if SCATTERS
#define SHARE_SLOTS             \
    if (get_local_id(0) == 0) { \
        FILL_SLOTS              \
    }
#else
#define SHARE_SLOTS
#endif
