/* The middle of an operator on a GPU. Each field has work-items of its own, which transform it into
 * local memory. All of them then share out the points, and those of the outputs transform back. */
#define FAN 8 /* work-items that share the first round of a reduction */

INLINE void visit_tile(__constant struct nest *nest, const struct turn *turn,
                       const struct ports *ports, const struct line *line, __local cplx *tile,
                       struct seat seat, real *totals)
{
    const int first = seat.field * ITEMS + seat.item;
    UNROLLED (turns, (LENGTH + FIELDS * ITEMS - 1) / (FIELDS * ITEMS)) {
        const int t = first + turns * FIELDS * ITEMS;
        if ((turns + 1) * FIELDS * ITEMS > LENGTH && t >= LENGTH) break;
        cplx in[INPUTS], out[OUTPUTS];
        UNROLLED (f, INPUTS) {
            seat.field = f;
            in[f] = tile[cell(seat, t)];
        }
        visit_element(nest, turn, ports, line, t, in, out, totals);
        UNROLLED (f, OUTPUTS) {
            seat.field = f;
            tile[cell(seat, t)] = out[f];
        }
    }
}

/* One round of the reductions: `few` work-items for each fold its first `many` cells. */
INLINE void fold_totals(__local real *cells, int many, int few)
{
    for (int id = get_local_id(0); id < REDUCTIONS * few; id += GROUP_ITEMS) {
        __local real *own = cells + id / few * GROUP_ITEMS;
        real total = own[id % few];
        for (int next = id % few + few; next < many; next += few)
            total = id / few < SUMS ? total + own[next] : larger_or_nan(total, own[next]);
        own[id % few] = total;
    }
}

#define MIDDLE_ARRAYS(X) TILE_ARRAYS(X) X(real, cells, [REDUCTIONS ? REDUCTIONS * GROUP_ITEMS : 1])
LAY_OUT_LOCAL(MIDDLE_ARRAYS)

__kernel __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) void
wefft_middle(MIDDLE_PARAMETERS)
{
    DECLARE_LOCAL(MIDDLE_ARRAYS)
    OPEN_PORTS;
    OPEN_TURN;
    SHARE_SLOTS

    struct seat seat = take_seat(shape_load_along, false);
    struct line line;
    value v[REGISTERS];
    real totals[REDUCTIONS + 1];
    const bool live = find_line(nest, seat, &line);
    seat.idle = INPUTS < FIELDS && seat.field >= INPUTS;
    load_values(nest, &there, twiddles, &line, live, shared, seat, v);
    run_stages(roots, tile, seat, v, false);

    /* These are the cells that the work-item itself has just read. */
    EACH_VALUE(LAST_RADIX,
               tile[cell(seat, TAKEN(LAST_RADIX))] = cplx_of(on_exit(&there, VALUE(LAST_RADIX))))
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    start_totals(totals);
    if (live) visit_tile(nest, &turn, &ports, &line, tile, seat, totals);
    UNROLLED (r, REDUCTIONS)
        cells[r * GROUP_ITEMS + get_local_id(0)] = totals[r];
    barrier(CLK_LOCAL_MEM_FENCE);

    seat.idle = OUTPUTS < FIELDS && seat.field >= OUTPUTS;
    UNROLLED (e, REGISTERS)
        v[e] = value_of(CPLX(0, 0));
    EACH_VALUE(shape_radix0, VALUE(shape_radix0) =
                                 on_entry(&ports, value_of(tile[cell(seat, TAKEN(shape_radix0))])))
    fold_totals(cells, GROUP_ITEMS, min(FAN, GROUP_ITEMS));
    barrier(CLK_LOCAL_MEM_FENCE);
    fold_totals(cells, min(FAN, GROUP_ITEMS), 1);
    for (int r = get_local_id(0); r < REDUCTIONS; r += GROUP_ITEMS)
        partials[(ulong)get_group_id(0) * REDUCTIONS + r] = cells[r * GROUP_ITEMS];
    seat = run_stages(roots, tile, seat, v, true);
    store_values(nest, &ports, tile, seat, v);
}
