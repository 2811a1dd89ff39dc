/* A line goes through Stockham stages. In a stage of radix R, after stages whose radices multiply
 * to D, butterfly j takes the elements j + r length/R, twiddled by roots[r D + j mod D], and its
 * results become the elements (j div D) D R + r D + j mod D. The first stage reads global memory
 * and the last writes it; between stages the values change hands through local memory. Work-items
 * can be dealt out afresh at that point, so a transposition is free. */
#define DFT_OF(radix) wefft_dft##radix
#define DFT(radix) DFT_OF(radix)

/* The r-th power of a butterfly's root. Most are one product away from two that are looked up. */
INLINE value stage_root(__global const cplx *restrict roots, int r, int done, uint k)
{
    const int low = r % 4, high = r - low;
    if (low == 0 || high == 0) return value_of(roots[r * done + k]);
    return value_of(multiply(roots[low * done + k], roots[high * done + k]));
}

/* The exponent at a value is the one at the work-item's first, plus a multiple of the row that is
 * the same for all items of the line. They share out the look-ups for those multiples. */
INLINE void twiddle(__constant struct nest *nest, __global const cplx *restrict twiddles,
                    const struct line *line, struct thread thread, __local cplx *shared, value *v)
{
    const int bits = (int)KNOWN(nest)->twiddle_bits;
    const natural row = (natural)line->base[FORM_ROW];
    for (int e = thread.field * ITEMS + thread.item; e < FIRST_HELD && !IS_SPARE;
         e += FIELDS * ITEMS) {
        const int t = e / shape_radix0 * ITEMS + e % shape_radix0 * BUTTERFLIES(shape_radix0);
        const natural exponent = row * (natural)ALONG(FORM_COLUMN, t);
        shared[e * WIDTH + thread.line] = root_of_unity(twiddles, bits, exponent);
    }
    const cplx first = root_of_unity(twiddles, bits, row * (natural)AT(FORM_COLUMN, thread.item));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (IS_SPARE) return;
    UNROLLED (e, FIRST_HELD)
        v[e] = times(v[e], value_of(multiply(first, shared[e * WIDTH + thread.line])));
}

#define ROTATE(radix, done)                     \
    EACH_VALUE(radix, if (r > 0) VALUE(radix) = \
                          times(VALUE(radix), stage_root(roots, r, done, (uint)j % (done))))

/* Hands on one word of the results of a stage that came after `done` points. In place, the stores
 * that follow the last such must not overtake other work-items' loads. Mesa needs `last` to be a
 * constant. */
#define HAND_ON(radix, done, last, word)                                     \
    if ((done) > 1 || (word) > 0) barrier(CLK_LOCAL_MEM_FENCE);              \
    EACH_VALUE(radix, GIVEN_CELL(radix, done) = word_of(VALUE(radix), word)) \
    barrier(CLK_LOCAL_MEM_FENCE | ((last) ? CLK_GLOBAL_MEM_FENCE : 0));

/* The stage that follows the stage `before`. */
#define STAGE(before, done, radix, last)                                    \
    EACH_WORD({                                                             \
        thread = giver;                                                     \
        HAND_ON(before, done, last, word)                                   \
        if (final && (last)) thread = placed_for_store(thread);             \
        EACH_VALUE(radix, set_word(&VALUE(radix), word, TAKEN_CELL(radix))) \
    })                                                                      \
    ROTATE(radix, (done) * (before))                                        \
    EACH_BUTTERFLY(radix, DFT(radix)(v + b * radix))

#define DONE2 (shape_radix0 * shape_radix1)
#define DONE3 (DONE2 * shape_radix2)
#define DONE4 (DONE3 * shape_radix3)
#undef LAST_RADIX
#undef PENULTIMATE_RADIX
#if shape_radix5
#define LAST_RADIX shape_radix5
#define PENULTIMATE_RADIX shape_radix4
#elif shape_radix4
#define LAST_RADIX shape_radix4
#define PENULTIMATE_RADIX shape_radix3
#elif shape_radix3
#define LAST_RADIX shape_radix3
#define PENULTIMATE_RADIX shape_radix2
#elif shape_radix2
#define LAST_RADIX shape_radix2
#define PENULTIMATE_RADIX shape_radix1
#elif shape_radix1
#define LAST_RADIX shape_radix1
#define PENULTIMATE_RADIX shape_radix0
#else
#define LAST_RADIX shape_radix0
#endif

/* The pointwise pass of an operator takes its last stage apart from the others, and ends on its
 * first. */
#define RUNS(radix, next) (shape_inputs ? (next) : (radix))
#define END_RADIX (shape_inputs ? shape_radix0 : LAST_RADIX)

/* With `final`, the last of the stages is placed for the store. */
INLINE struct thread run_stages(__global const cplx *restrict roots, __local cplx *tile,
                                struct thread thread, value *v, bool final)
{
    const struct thread giver = thread; /* its place as it hands on each word, before any store */
    EACH_BUTTERFLY(shape_radix0, DFT(shape_radix0)(v + b * shape_radix0))
#if RUNS(shape_radix1, shape_radix2)
    STAGE(shape_radix0, 1, shape_radix1, !shape_radix2)
#endif
#if RUNS(shape_radix2, shape_radix3)
    STAGE(shape_radix1, shape_radix0, shape_radix2, !shape_radix3)
#endif
#if RUNS(shape_radix3, shape_radix4)
    STAGE(shape_radix2, DONE2, shape_radix3, !shape_radix4)
#endif
#if RUNS(shape_radix4, shape_radix5)
    STAGE(shape_radix3, DONE3, shape_radix4, !shape_radix5)
#endif
#if RUNS(shape_radix5, 0)
    STAGE(shape_radix4, DONE4, shape_radix5, true)
#endif
    return thread;
}
