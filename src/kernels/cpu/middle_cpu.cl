/* The middle of an operator on a CPU. Each input and each output has bands of its own, and the tile
 * turns to one after the other. */
INLINE void turn_to(__constant struct nest *nest, band memory, int place, struct tile *tile)
{
    tile->bands = memory + place * (SHAPE(width) / LANES) * tile->pitch;
}

/* Kahan's summation keeps in `lost` what a sum has had to round away. */
INLINE void add_totals(const real *more, real *totals, real *lost)
{
    UNROLLED (r, REDUCTIONS) {
        const real term = more[r] - lost[r], sum = totals[r] + term;
        lost[r] = isfinite(sum) ? (sum - totals[r]) - term : 0;
        totals[r] = r < SUMS ? sum : larger_or_nan(totals[r], more[r]);
    }
}

/* The outputs go where the second transform wants them. */
OUTLINED void visit_tile(__constant struct nest *nest, const struct turn *turn,
                         const struct ports *ports, const struct tile *tile, real *totals)
{
    const int width = SHAPE(width);
    real lost[REDUCTIONS + 1] = {0};
    EACH_ELEMENT(false, tile->length, {
        cplx in[INPUTS];
        cplx out[OUTPUTS];
        real reported[REDUCTIONS + 1];
        UNROLLED (f, INPUTS)
            in[f] = get_lane(tile, f * width + w, t);
        start_totals(reported);
        visit_element(nest, turn, ports, line, t, in, out, reported);
        add_totals(reported, totals, lost);
        UNROLLED (f, OUTPUTS)
            set_lane(tile, (INPUTS + f) * width + w, tile->cell[t], out[f]);
    })
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void wefft_middle(MIDDLE_PARAMETERS,
                                                                          band memory)
{
    PORT_ARRAYS(LOCAL_ARRAY, 1)
    OPEN_PORTS;
    OPEN_TURN;
    FILL_SLOTS

    const long first_line = get_group_id(0) * SHAPE(width);
    struct stages stages = stages_of(nest);
    struct tile tile;
    real totals[REDUCTIONS + 1];
    open_tile(nest, &stages, memory, INPUTS + OUTPUTS, &tile);
    for (int f = 0; f < INPUTS; f++) {
        turn_to(nest, memory, f, &tile);
        locate_lines(nest, first_line + f * nest->lines, &tile);
        load_tile(nest, &there, &tile);
        transform_tile(nest, &there, roots, twiddles, &stages, &tile);
    }

    for (int f = 0; f < OUTPUTS; f++) {
        turn_to(nest, memory, INPUTS + f, &tile);
        clear_idle_lanes(&tile);
    }
    turn_to(nest, memory, 0, &tile);
    locate_other_lines(nest, &tile);
    start_totals(totals);
    visit_tile(nest, &turn, &ports, &tile, totals);
    UNROLLED (r, REDUCTIONS)
        partials[get_group_id(0) * REDUCTIONS + r] = totals[r];

    stages.twiddled = false;
    for (int f = 0; f < OUTPUTS; f++) {
        turn_to(nest, memory, INPUTS + f, &tile);
        locate_lines(nest, first_line + f * nest->lines, &tile);
        transform_tile(nest, &ports, roots, twiddles, &stages, &tile);
        store_tile(nest, &ports, &tile);
    }
}
