/* A tile's cells in local memory, through which values go from one work-item to another.
 *
 * A cell holds a whole value, unless the tile would then be too large for the device. A value is
 * then cut into two or four words, and all values go through the cells one word at a time: first
 * their real parts, say, and then their imaginary parts. */
#undef CELL_WORD
#undef EACH_WORD
#define FOR_WORD(number, ...)   \
    {                           \
        enum { word = number }; \
        __VA_ARGS__             \
    }
#if shape_words == 1
#define CELL_WORD cplx
#define EACH_WORD(...) FOR_WORD(0, __VA_ARGS__)
#elif shape_words == 2
#define CELL_WORD real
#define EACH_WORD(...) FOR_WORD(0, __VA_ARGS__) FOR_WORD(1, __VA_ARGS__)
#else
#define CELL_WORD uint
#define EACH_WORD(...)       \
    FOR_WORD(0, __VA_ARGS__) \
    FOR_WORD(1, __VA_ARGS__) FOR_WORD(2, __VA_ARGS__) FOR_WORD(3, __VA_ARGS__)
#endif

INLINE CELL_WORD word_of(value v, int word)
{
#if shape_words == 1
    return cplx_of(v);
#elif shape_words == 2
    return word ? v.im : v.re;
#else
    return (uint)(as_ulong(word / 2 ? v.im : v.re) >> word % 2 * 32);
#endif
}

INLINE void set_word(value *v, int word, CELL_WORD content)
{
#if shape_words == 1
    *v = value_of(content);
#elif shape_words == 2
    *v = word ? make_value(v->re, content) : make_value(content, v->im);
#else
    const ulong kept = as_ulong(word / 2 ? v->im : v->re) & 0xffffffff00000000UL >> word % 2 * 32;
    const real part = as_double(kept | (ulong)content << word % 2 * 32);
    *v = word / 2 ? make_value(v->re, part) : make_value(part, v->im);
#endif
}

#define GAP LARGER(shape_gap, 1)
#define GAPS(t) (shape_gap ? (uint)(t) / GAP : 0)

INLINE __local CELL_WORD *cell(__local cplx *tile, struct thread thread, uint t)
{
    return (__local CELL_WORD *)tile +
           ((thread.field * WIDTH + thread.line) * shape_pitch + t + GAPS(t));
}

/* That of result r of butterfly j, in a stage that comes after `done` points. Where the gaps fall
 * alike for all butterflies, it is a constant away from that of result 0. */
INLINE __local CELL_WORD *given_cell(__local cplx *tile, struct thread thread, int radix, int done,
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

/* Real transforms combine each value with a partner on the same line. SHARE_LINE offers `given` as
 * the element that the work-item took in a stage of this radix. Within EACH_VALUE, PARTNER then
 * gives the element at `place`, which must be the same in both macros. The caller declares
 * `value partners[REGISTERS]`, in which the words of the partners are put together. */
#undef SHARE_LINE
#undef PARTNER
#if shape_words == 1
#define SHARE_LINE(radix, given, place)                   \
    EACH_VALUE(radix, TAKEN_CELL(radix) = cplx_of(given)) \
    barrier(CLK_LOCAL_MEM_FENCE);
#define PARTNER(radix, place) (*cell(tile, thread, place))
#else
#define SHARE_LINE(radix, given, place)                                                           \
    UNROLLED (e, REGISTERS)                                                                       \
        partners[e] = value_of(CPLX(0, 0));                                                       \
    EACH_WORD({                                                                                   \
        if (word > 0) barrier(CLK_LOCAL_MEM_FENCE);                                               \
        EACH_VALUE(radix, TAKEN_CELL(radix) = word_of(given, word))                               \
        barrier(CLK_LOCAL_MEM_FENCE);                                                             \
        EACH_VALUE(radix, set_word(&partners[b * (radix) + r], word, *cell(tile, thread, place))) \
    })
#define PARTNER(radix, place) cplx_of(partners[b * (radix) + r])
#endif
