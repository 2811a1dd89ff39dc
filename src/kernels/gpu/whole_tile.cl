/* One tile of a pass on a GPU, from its loads to its stores. */

/* Multiplies the spectrum by the table, and makes it the input of the stages once more. It is
 * conjugated, so that they now transform backward. */
INLINE void apply_filter(__constant struct nest *nest, __global const cplx *restrict filter,
                         const struct line *line, bool live, __local cplx *tile,
                         struct thread thread, value *v)
{
    if (live)
        EACH_VALUE(LAST_RADIX, {
            const int t = TAKEN(LAST_RADIX);
            VALUE(LAST_RADIX) =
                times(VALUE(LAST_RADIX), value_of(filter[shape_points ? t : AT(FORM_FILTER, t)]));
            VALUE(LAST_RADIX).im = -VALUE(LAST_RADIX).im;
        })
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LAST_RADIX == shape_radix0) return;
    EACH_WORD({
        EACH_VALUE(LAST_RADIX, TAKEN_CELL(LAST_RADIX) = word_of(VALUE(LAST_RADIX), word))
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_VALUE(shape_radix0, set_word(&VALUE(shape_radix0), word, TAKEN_CELL(shape_radix0)))
        barrier(CLK_LOCAL_MEM_FENCE);
    })
}

/* For Bluestein's method, the spectrum of the chirp follows the roots, and the chirp follows that.
 */
#define APPLY_CHIRP(radix, z)                                                                     \
    EACH_VALUE(radix, VALUE(radix) = value_of(TAKEN(radix) < shape_points                         \
                                                  ? multiply(z, roots[2 * LENGTH + TAKEN(radix)]) \
                                                  : CPLX(0, 0)))

/* With a `count` above 0, it stores nothing until `counter` has reached that. */
INLINE void wefft_run_tile(__constant struct nest *nest, TABLE_PARAMETERS(),
                           struct kernel_args args, natural group, __local cplx *tile,
                           __global uint *counter, uint count)
{
    args.load_roots = load_roots;
    args.store_roots = store_roots;
    args.conjugator = KNOWN_CONJUGATOR(CONJUGATOR, conjugator);
    args.scale = KNOWN_SCALE(SCALED, EXIT_SIGN, scale);
    args.boost = BOOST(shape_scale_exponent);

    struct thread thread = locate_thread(group, shape_load_along, IS_SPARE);
    struct line line;
    value v[REGISTERS];
    const bool live = find_line(nest, thread, 0, &line);
    uint seen = count ? peek(counter) : 0;
    load_values(nest, &args, twiddles, &line, live, tile, thread, v);
#if shape_body == BODY_BLUESTEIN
    APPLY_CHIRP(shape_radix0, cplx_of(VALUE(shape_radix0)))
#endif
#if shape_body == BODY_BLUESTEIN || shape_body == BODY_FILTER
    run_stages(roots, tile, thread, v, false);
    apply_filter(nest, shape_points ? roots + LENGTH : filter, &line, live, tile, thread, v);
#endif
    thread = run_stages(roots, tile, thread, v, true);
#if shape_body == BODY_BLUESTEIN
    APPLY_CHIRP(LAST_RADIX, conjugate(cplx_of(VALUE(LAST_RADIX))))
#endif
    if (IS_SCATTER(shape_store) && !shape_radix1) barrier(CLK_LOCAL_MEM_FENCE); /* for the slots */
    while (seen < count)
        seen = peek(counter);
    store_values(nest, &args, tile, thread, v);
}
