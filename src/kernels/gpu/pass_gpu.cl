/* A pass on a GPU. */

/* Multiplies the spectrum by the table, and makes it the input of the stages once more. It is
 * conjugated, so that they now transform backward. */
INLINE void apply_filter(__constant struct nest *nest, __global const cplx *restrict filter,
                         const struct line *line, bool live, __local cplx *tile, struct seat seat,
                         value *v)
{
    if (live)
        EACH_VALUE(LAST_RADIX, {
            VALUE(LAST_RADIX) =
                times(VALUE(LAST_RADIX), value_of(filter[AT(FORM_FILTER, TAKEN(LAST_RADIX))]));
            VALUE(LAST_RADIX).im = -VALUE(LAST_RADIX).im;
        })
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LAST_RADIX == shape_radix0) return;
    EACH_VALUE(LAST_RADIX, TAKEN_CELL(LAST_RADIX) = cplx_of(VALUE(LAST_RADIX)))
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_VALUE(shape_radix0, VALUE(shape_radix0) = value_of(TAKEN_CELL(shape_radix0)))
    barrier(CLK_LOCAL_MEM_FENCE);
}

LAY_OUT_LOCAL(TILE_ARRAYS)

__kernel __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) void wefft_pass(PASS_PARAMETERS)
{
    DECLARE_LOCAL(TILE_ARRAYS)
    OPEN_PORTS;
    SHARE_SLOTS

    struct seat seat = take_seat(shape_load_along, false);
    struct line line;
    value v[REGISTERS];
    const bool live = find_line(nest, seat, &line);
    load_values(nest, &ports, twiddles, &line, live, shared, seat, v);
    if (shape_filtered) {
        run_stages(roots, tile, seat, v, false);
        apply_filter(nest, filter, &line, live, tile, seat, v);
    }
    seat = run_stages(roots, tile, seat, v, true);
    if (shape_scattered && !shape_radix1) barrier(CLK_LOCAL_MEM_FENCE); /* for the slots */
    store_values(nest, &ports, tile, seat, v);
}
