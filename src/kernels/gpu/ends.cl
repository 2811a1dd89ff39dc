/* The two ends of a GPU's stages: from memory to the first, and from the last to memory. */

/* Where few work-groups are resident, the memory would idle while they compute. So each asks the
 * cache for the tile of a later one. */
INLINE void prefetch_tile(__constant struct nest *nest, const struct kernel_args *args,
                          struct thread thread)
{
    struct line line;
    thread.group += shape_prefetch;
    if (shape_prefetch && find_line(nest, thread, 0, &line))
        EACH_VALUE(shape_radix0, prefetch_load(nest, args, &line, TAKEN(shape_radix0)))
}

/* In ORDER_INTERLEAVED, every other butterfly stores its results from the last to the first. These
 * are the element and the value that a work-item stores in turn r. */
#define IS_REVERSED (shape_order == ORDER_INTERLEAVED && (thread.item + b * ITEMS) & 1)
#define STORED_ELEMENT (j + (IS_REVERSED ? END_RADIX - 1 - r : r) * BUTTERFLIES(END_RADIX))
#define STORED_VALUE \
    (IS_REVERSED ? cplx_of(v[(b + 1) * END_RADIX - 1 - r]) : cplx_of(VALUE(END_RADIX)))

/* ---- Two real lines as one complex line ---- */

/* Where the transform of a real line repeats, as a conjugate, what it has at t. */
INLINE int mirror_of(__constant struct nest *nest, int t)
{
    const uint place = 2 * LENGTH - (uint)KNOWN(nest)->symmetry_shift - t;
    return place % LENGTH;
}

#define MIRROR(radix) mirror_of(nest, TAKEN(radix))

/* With shape_adjacent: real t of a line and that of the next, which lie as one complex element. */
INLINE cplx load_adjacent(__constant struct nest *nest, const struct kernel_args *args,
                          const struct line *line, int t)
{
    return is_loaded(nest, line, t) ? READ_COMPLEX(args->in, load_address(nest, line, t) >> 1)
                                    : CPLX(0, 0);
}

INLINE void store_adjacent(__constant struct nest *nest, const struct kernel_args *args,
                           const struct line *line, int t, cplx both)
{
    WRITE_COMPLEX(args->out, store_address(nest, line, t) >> 1, both);
}

/* Two real lines are the parts of one. Complex ones are first made symmetric, so that their
 * transforms are just the real parts that are wanted. */
INLINE void load_two_for_one(__constant struct nest *nest, const struct kernel_args *args,
                             __local cplx *tile, struct thread thread, value *v)
{
    struct line lines[2];
    cplx z[2][FIRST_HELD];
    bool live[2];
#define LOADED(second) z[second][b * shape_radix0 + r]
    UNROLLED (second, 2) {
        live[second] = find_line(nest, thread, second, lines + second);
        UNROLLED (e, FIRST_HELD)
            z[second][e] = CPLX(0, 0);
        if (live[second] && !shape_adjacent)
            EACH_VALUE(shape_radix0,
                       LOADED(second) = begin_load(nest, args, lines + second, TAKEN(shape_radix0)))
    }
    if (live[0] && shape_adjacent)
        EACH_VALUE(shape_radix0, {
            const cplx both = load_adjacent(nest, args, lines, TAKEN(shape_radix0));
            LOADED(0).x = both.x;
            LOADED(1).x = both.y;
        })
    prefetch_tile(nest, args, thread);
#define FINISHED(z) end_load(nest, args, lines, TAKEN(shape_radix0), z)
    if (shape_body == BODY_TWO_REAL_INPUTS) {
        EACH_VALUE(shape_radix0,
                   VALUE(shape_radix0) = value_of(FINISHED(CPLX(LOADED(0).x, LOADED(1).x))))
        return;
    }
    value mirrored[FIRST_HELD], partners[REGISTERS];
#define MIRRORED mirrored[b * shape_radix0 + r]
    EACH_VALUE(shape_radix0, {
        const cplx one = FINISHED(LOADED(0)) * (real)0.5, other = FINISHED(LOADED(1)) * (real)0.5;
        VALUE(shape_radix0) = make_value(one.x - other.y, one.y + other.x);
        MIRRORED = make_value(one.x + other.y, other.x - one.y);
    })
    SHARE_LINE(shape_radix0, MIRRORED, MIRROR(shape_radix0))
    EACH_VALUE(shape_radix0,
               VALUE(shape_radix0) =
                   plus(VALUE(shape_radix0), value_of(PARTNER(shape_radix0, MIRROR(shape_radix0)))))
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void store_two_for_one(__constant struct nest *nest, const struct kernel_args *args,
                              __local cplx *tile, struct thread thread, const value *v)
{
    struct line lines[2];
    const bool live[2] = {find_line(nest, thread, 0, lines), find_line(nest, thread, 1, lines + 1)};
    value partners[REGISTERS];
    if (shape_body == BODY_TWO_REAL_INPUTS) {
        barrier(CLK_LOCAL_MEM_FENCE);
        SHARE_LINE(END_RADIX, VALUE(END_RADIX), MIRROR(END_RADIX))
    }
    EACH_VALUE(
        END_RADIX, if (is_stored(nest, lines, STORED_ELEMENT)) {
            const int t = STORED_ELEMENT;
            cplx z = STORED_VALUE, one, other;
            if (shape_body == BODY_TWO_REAL_INPUTS) {
                const cplx mirrored = conjugate(PARTNER(END_RADIX, MIRROR(END_RADIX))) *
                                      ((real)0.5 * (int)KNOWN(nest)->symmetry_sign);
                z = z * (real)0.5;
                one = begin_store(nest, args, lines, t, z + mirrored);
                other = begin_store(nest, args, lines, t, CPLX(z.y - mirrored.y, mirrored.x - z.x));
            } else {
                z = begin_store(nest, args, lines, t, z);
                one = CPLX(z.x, 0);
                other = CPLX(z.y, 0);
            }
            if (shape_adjacent) {
                if (live[0]) store_adjacent(nest, args, lines, t, CPLX(one.x, other.x));
            } else {
                if (live[0]) end_store(nest, args, lines, t, one);
                if (live[1]) end_store(nest, args, lines + 1, t, other);
            }
        })
}

/* ---- A transform of type IV in half its length; see plan/pass/type_iv.h ---- */

INLINE void load_type_iv(__constant struct nest *nest, const struct kernel_args *args,
                         const struct line *line, struct thread thread, value *v)
{
    const real sign = (int)KNOWN(nest)->symmetry_sign;
#define REAL_AT(t) begin_load(nest, args, line, t).x
    EACH_VALUE(shape_radix0,
               VALUE(shape_radix0) = make_value(REAL_AT(TAKEN(shape_radix0)),
                                                sign * REAL_AT(TAKEN(shape_radix0) + LENGTH)))
}

/* The phase of output 2t is that of output 0 times that of input t. Neighbouring work-items find
 * the latter side by side in its table. */
INLINE void store_type_iv(__constant struct nest *nest, const struct kernel_args *args,
                          struct thread thread, const value *v)
{
    const real sign = (int)KNOWN(nest)->symmetry_sign;
    struct line line;
    if (!find_line(nest, thread, 0, &line)) return;
    EACH_VALUE(END_RADIX, {
        const int t = STORED_ELEMENT;
        const cplx root = phase(&KNOWN(nest)->load_op, shape_load_ops, args->load_roots, t);
        const cplx z = begin_store(nest, args, &line, 0, multiply(STORED_VALUE, root));
        UNROLLED (second, 2) {
            const bool odd = IS_REVERSED != second;
            end_store(nest, args, &line, odd ? 2 * (LENGTH - t) - 1 : 2 * t,
                      CPLX(odd ? -sign * z.y : z.x, 0));
        }
    })
}

/* ---- Other ways through the tile ---- */

#define OPPOSITE(radix) (TAKEN(radix) ? LENGTH - TAKEN(radix) : 0)

/* Pair t of the reals takes their modes t and LENGTH - t. Each is loaded once. */
INLINE void load_and_join(__constant struct nest *nest, const struct kernel_args *args,
                          const struct line *line, bool live, __local cplx *tile,
                          struct thread thread, value *v)
{
    cplx last = CPLX(0, 0);
    value partners[REGISTERS];
    if (live) {
        EACH_VALUE(shape_radix0,
                   VALUE(shape_radix0) =
                       value_of(fetch_mode(nest, args, line->base[FORM_LOAD], TAKEN(shape_radix0))))
        if (thread.item == 0 && !thread.idle)
            last = fetch_mode(nest, args, line->base[FORM_LOAD], LENGTH);
    }
    prefetch_tile(nest, args, thread);
    SHARE_LINE(shape_radix0, VALUE(shape_radix0), OPPOSITE(shape_radix0))
    EACH_VALUE(shape_radix0, {
        const int t = TAKEN(shape_radix0);
        VALUE(shape_radix0) =
            value_of(mix_with_partner(&KNOWN(nest)->load_op, shape_load_ops, args->load_roots, t,
                                      cplx_of(VALUE(shape_radix0)),
                                      t ? PARTNER(shape_radix0, OPPOSITE(shape_radix0)) : last));
    })
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* In ORDER_MIRRORED: the element opposite result r of the work-item's butterfly b. */
INLINE cplx held_opposite(const value *v, struct thread thread, int b, int r)
{
    const int reversed = END_RADIX - 1 - r;
    const cplx other = cplx_of(v[(b ^ 1) * END_RADIX + reversed]);
    const cplx own = cplx_of(v[b * END_RADIX + (b % 2 ? reversed : (reversed + 1) % END_RADIX)]);
    return b < 2 && thread.item == 0 ? own : other;
}

/* Mode t of the reals takes modes t and LENGTH - t of their pairs. The last comes from mode 0. */
INLINE void split_and_store(__constant struct nest *nest, const struct kernel_args *args,
                            __local cplx *tile, struct thread thread, const value *v)
{
    struct line line;
#if shape_order != ORDER_MIRRORED
    value partners[REGISTERS];
    barrier(CLK_LOCAL_MEM_FENCE);
    SHARE_LINE(END_RADIX, VALUE(END_RADIX), OPPOSITE(END_RADIX))
#endif
    if (!find_line(nest, thread, 0, &line)) return;
#define STORE_MODE(t, z, partner)                                                            \
    store(nest, args, &line, t,                                                              \
          mix_with_partner(&KNOWN(nest)->store_op, shape_store_ops, args->store_roots, t, z, \
                           partner))
#if shape_order == ORDER_MIRRORED
    EACH_VALUE(END_RADIX, STORE_MODE(TAKEN(END_RADIX), cplx_of(VALUE(END_RADIX)),
                                     held_opposite(v, thread, b, r)))
#else
    EACH_VALUE(END_RADIX, STORE_MODE(TAKEN(END_RADIX), cplx_of(VALUE(END_RADIX)),
                                     PARTNER(END_RADIX, OPPOSITE(END_RADIX))))
#endif
    if (thread.item == 0 && !thread.idle) STORE_MODE(LENGTH, cplx_of(v[0]), cplx_of(v[0]));
}

/* Runs over the elements t that a work-item stores of a plane or a cube. */
#define EACH_PACKED(...)                                          \
    UNROLLED (e, (LENGTH + ITEMS - 1) / ITEMS) {                  \
        const uint t = thread.item + e * ITEMS;                   \
        if ((e + 1) * ITEMS <= LENGTH || t < LENGTH) __VA_ARGS__; \
    }

/* The stages leave the axes of a plane or a cube in reverse. In the tile they are put back, with an
 * odd stride for the first. */
INLINE void store_packed(__constant struct nest *nest, const struct kernel_args *args,
                         __local cplx *tile, struct thread thread, value *v)
{
    const uint minor = LARGER(shape_minor, 1), row = LARGER(shape_row, 1);
    const uint first = LENGTH / minor, second = minor / row;
    __local CELL_WORD *cells = cell(tile, thread, 0);
    struct line line;
    EACH_WORD({
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_VALUE(END_RADIX, {
            const uint t = TAKEN(END_RADIX), rest = t / first;
            cells[t % first * (minor | 1) + rest % second * row + rest / second] =
                word_of(VALUE(END_RADIX), word);
        })
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!thread.idle) EACH_PACKED(set_word(v + e, word, cells[t + (minor % 2 ? 0 : t / minor)]))
    })
    if (find_line(nest, thread, 0, &line) && !thread.idle)
        EACH_PACKED(store(nest, args, &line, t, cplx_of(v[e])))
}

/* ---- All ---- */

/* Gives the first stage its values. */
INLINE void load_values(__constant struct nest *nest, const struct kernel_args *args,
                        __global const cplx *restrict twiddles, const struct line *line, bool live,
                        __local cplx *tile, struct thread thread, value *v)
{
    UNROLLED (e, REGISTERS)
        v[e] = value_of(CPLX(0, 0));
#if IS_TWO_FOR_ONE(shape_body)
    load_two_for_one(nest, args, tile, thread, v);
#elif shape_load == LOAD_PARTNERS_IN_LINE
    load_and_join(nest, args, line, live, tile, thread, v);
#else
    if (live) {
        if (shape_body == BODY_TYPE_IV)
            load_type_iv(nest, args, line, thread, v);
        else
            EACH_VALUE(shape_radix0, VALUE(shape_radix0) = value_of(
                                         begin_load(nest, args, line, TAKEN(shape_radix0))))
        prefetch_tile(nest, args, thread);
        EACH_VALUE(shape_radix0,
                   VALUE(shape_radix0) = value_of(end_load(nest, args, line, TAKEN(shape_radix0),
                                                           cplx_of(VALUE(shape_radix0)))))
    }
#endif
    if (shape_arithmetic)
        EACH_VALUE(shape_radix0, VALUE(shape_radix0) = on_entry(args, VALUE(shape_radix0)))
    if (shape_twiddled) twiddle(nest, twiddles, line, thread, tile + TILE_CELLS, v);
}

/* Stores those of the last. */
INLINE void store_values(__constant struct nest *nest, const struct kernel_args *args,
                         __local cplx *tile, struct thread thread, value *v)
{
    if (shape_arithmetic) EACH_VALUE(END_RADIX, VALUE(END_RADIX) = on_exit(args, VALUE(END_RADIX)))
#if IS_TWO_FOR_ONE(shape_body)
    store_two_for_one(nest, args, tile, thread, v);
#elif shape_body == BODY_PACKED
    store_packed(nest, args, tile, thread, v);
#elif shape_body == BODY_TYPE_IV
    store_type_iv(nest, args, thread, v);
#else
    struct line line;
    if (shape_store_ops & OP_SPLIT)
        split_and_store(nest, args, tile, thread, v);
    else if (find_line(nest, thread, 0, &line))
        EACH_VALUE(END_RADIX, store(nest, args, &line, STORED_ELEMENT, STORED_VALUE))
#endif
}
