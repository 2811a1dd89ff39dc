/* The tile of a GPU. A work-group takes `width` lines of each field, and `items` work-items share
 * each line.
 *
 * The line goes through Stockham stages. In a stage of radix R, after stages whose radices multiply
 * to D, butterfly j takes the elements j + r length/R, twiddled by roots[r D + j mod D], and its
 * results become the elements (j div D) D R + r D + j mod D. The first stage reads global memory
 * and the last writes it; between stages the values change hands through local memory. Work-items
 * can be dealt out afresh at that point, so a transposition is free. */
#define LENGTH shape_length
#define WIDTH shape_width
#define ITEMS shape_items
#define FIELDS LARGER(LARGER(shape_inputs, shape_outputs), 1)
#define TILE_LINES (FIELDS * WIDTH)
#define GROUP_ITEMS (TILE_LINES * ITEMS)

#define BUTTERFLIES(radix) (LENGTH / (radix))
#define ROUNDS(radix) ((BUTTERFLIES(radix) + ITEMS - 1) / ITEMS)
#define HELD(radix) ((radix) ? ROUNDS((radix) ? (radix) : 1) * (radix) : 0)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define MOST_HELD                                                                      \
    LARGER(LARGER(LARGER(HELD(shape_radix0), HELD(shape_radix1)), HELD(shape_radix2)), \
           LARGER(LARGER(HELD(shape_radix3), HELD(shape_radix4)), HELD(shape_radix5)))
enum { REGISTERS = MOST_HELD, FIRST_HELD = HELD(shape_radix0) };

/* Runs over this work-item's butterflies j in a stage; the values of each start at v[b * radix]. */
#define EACH_BUTTERFLY(radix, ...)                                                               \
    UNROLLED (b, ROUNDS(radix)) {                                                                \
        const int j = thread.item + b * ITEMS;                                                   \
        if (!thread.idle && ((b + 1) * ITEMS <= BUTTERFLIES(radix) || j < BUTTERFLIES(radix))) { \
            __VA_ARGS__;                                                                         \
        }                                                                                        \
    }
#define EACH_VALUE(radix, ...) EACH_BUTTERFLY(radix, UNROLLED (r, radix) __VA_ARGS__)
#define VALUE(radix) v[b * (radix) + r]
#define TAKEN(radix) (j + r * BUTTERFLIES(radix))

#define DFT_OF(radix) wefft_dft##radix
#define DFT(radix) DFT_OF(radix)

#define IS_SPARE (GROUP_ITEMS < PAIR_ITEMS && get_local_id(0) >= GROUP_ITEMS)

INLINE struct thread locate_thread(natural group, bool along, bool idle)
{
    const uint field = FIELDS > 1 ? (uint)get_local_id(0) / (WIDTH * ITEMS) : 0;
    const uint id = get_local_id(0) - field * (WIDTH * ITEMS);
    const struct thread thread = {group, (int)field, (int)(along ? id / ITEMS : id % WIDTH),
                                  (int)(along ? id % ITEMS : id / WIDTH), idle};
    return thread;
}

/* The thread's line, or with `second` the other line of a two-for-one FFT. Returns whether there is
 * one. */
INLINE bool find_line(__constant struct nest *nest, struct thread thread, int second,
                      struct line *line)
{
    const natural taken = IS_TWO_FOR_ONE(shape_body) ? 2 * WIDTH : WIDTH;
    const natural lines = (natural)(shape_sectioned ? KNOWN(nest)->section : HEAD->lines);
    const natural tiles = (lines + taken - 1) / taken;
    const natural section = shape_sectioned ? thread.group / tiles : 0;
    const natural turn = thread.group - section * tiles;
    const natural place = shape_load != LOAD_PARTNERS_OPPOSITE ? turn
                          : turn % 2                           ? tiles - 1 - turn / 2
                                                               : turn / 2;
    const natural number = place * taken + second * WIDTH + thread.line;
    locate(nest, thread.field * (natural)HEAD->lines + section * lines + number, line);
    return ((FIXED & FIXED_COUNTS && lines % taken == 0) || number < lines) &&
           (shape_ragged != RAGGED_ACROSS || line->base[FORM_EDGE] < (integer)KNOWN(nest)->edge);
}

#define GAP LARGER(shape_gap, 1)
#define GAPS(t) (shape_gap ? (uint)(t) / GAP : 0)

INLINE __local cplx *cell(__local cplx *tile, struct thread thread, uint t)
{
    return tile + ((thread.field * WIDTH + thread.line) * shape_pitch + t + GAPS(t));
}

/* That of result r of butterfly j, in a stage that comes after `done` points. Where the gaps fall
 * alike for all butterflies, it is a constant away from that of result 0. */
INLINE __local cplx *given_cell(__local cplx *tile, struct thread thread, int radix, int done,
                                uint j, int r)
{
    const int span = done * radix;
    const uint first = span == LENGTH ? j : j / done * span + j % done;
    if (done % GAP == 0 || GAP % span == 0 || (span % GAP == 0 && GAP % done == 0))
        return cell(tile, thread, first) + (r * done + GAPS(r * done));
    return cell(tile, thread, first + r * done);
}

#define GIVEN_CELL(radix, done) (*given_cell(tile, thread, radix, done, j, r))
#define TAKEN_CELL(radix) GIVEN_CELL(radix, BUTTERFLIES(radix))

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

/* Hands on the results of a stage that came after `done` points. In place, the stores that follow
 * the last such must not overtake other work-items' loads. Mesa needs `last` to be a constant. */
#define HAND_ON(radix, done, last)                                     \
    if ((done) > 1) barrier(CLK_LOCAL_MEM_FENCE);                      \
    EACH_VALUE(radix, GIVEN_CELL(radix, done) = cplx_of(VALUE(radix))) \
    barrier(CLK_LOCAL_MEM_FENCE | ((last) ? CLK_GLOBAL_MEM_FENCE : 0));

/* The stage that follows the stage `before`. */
#define STAGE(before, done, radix, last)                                                       \
    HAND_ON(before, done, last)                                                                \
    if (final && (last)) thread = locate_thread(thread.group, shape_store_along, thread.idle); \
    EACH_VALUE(radix, VALUE(radix) = value_of(TAKEN_CELL(radix)))                              \
    ROTATE(radix, (done) * (before))                                                           \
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
