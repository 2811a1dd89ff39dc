/* The pointwise pass of an operator on a CPU. Each input and each output has bands of its own, and
 * the tile turns to one after the other. */
INLINE void select_field(__constant struct nest *nest, band memory, int place, struct tile *tile)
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

/* Element t of the lines of a band. The outputs go where the second transform wants them. */
INLINE void visit_cell(__constant struct nest *nest, const struct pointwise *pointwise,
                       const struct kernel_args *args, const struct tile *tile, int w, int t,
                       real *totals, real *lost)
{
    const long field = SHAPE(width) * 2 * tile->pitch; /* in reals */
    __local const real *from = (__local real *)(band_of(tile, w) + t);
    __local real *to = (__local real *)(band_of(tile, w) + tile->cell[t]) + INPUTS * field;
    for (int i = 0; i < min(LANES, tile->lines - w); i++) {
        cplx in[INPUTS], out[OUTPUTS];
        real reported[REDUCTIONS + 1];
        UNROLLED (f, INPUTS)
            in[f] = CPLX(from[f * field + i], from[f * field + LANES + i]);
        start_totals(reported);
        visit_element(nest, pointwise, args, &tile->line[w + i], t, in, out, reported);
        add_totals(reported, totals, lost);
        UNROLLED (f, OUTPUTS) {
            to[f * field + i] = out[f].x;
            to[f * field + LANES + i] = out[f].y;
        }
    }
}

/* The two loops are the same, but in the first the compiler knows that there is no op to test for
 * at each point. To deduce that, it must also know the kind of body. */
OUTLINED void visit_tile(__constant struct nest *restrict nest,
                         const struct pointwise *restrict pointwise,
                         const struct kernel_args *restrict args, const struct tile *restrict tile,
                         real *restrict totals)
{
#define VISIT_CELLS                                                      \
    for (int w = 0; w < tile->lines; w += LANES) {                       \
        for (int t = 0; t < tile->length; t++)                           \
            visit_cell(nest, pointwise, args, tile, w, t, totals, lost); \
    }
    real lost[REDUCTIONS + 1] = {0};
    if (SHAPE(body) == BODY_POINTWISE && !SHAPE(there_ops) && !SHAPE(back_ops) && !SHAPE(ragged)) {
        VISIT_CELLS
    } else {
        VISIT_CELLS
    }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
wefft_pointwise_pass(POINTWISE_PARAMETERS, band memory)
{
    ARG_ARRAYS(LOCAL_ARRAY, 1)
    OPEN_ARGS;
    OPEN_POINTWISE;
    FILL_SLOTS

    const long first_line = get_group_id(0) * SHAPE(width);
    struct stages stages = stages_of(nest);
    struct tile tile;
    real totals[REDUCTIONS + 1];
    open_tile(nest, &stages, memory, INPUTS + OUTPUTS, &tile);
    for (int f = 0; f < INPUTS; f++) {
        select_field(nest, memory, f, &tile);
        locate_lines(nest, first_line + f * nest->lines, &tile);
        load_tile(nest, &there, &tile);
        transform_tile(nest, &there, roots, twiddles, &stages, &tile);
    }

    for (int f = 0; f < OUTPUTS; f++) {
        select_field(nest, memory, INPUTS + f, &tile);
        clear_idle_lanes(&tile);
    }
    select_field(nest, memory, 0, &tile);
    locate_other_lines(nest, &tile);
    start_totals(totals);
    visit_tile(nest, &pointwise, &args, &tile, totals);
    UNROLLED (r, REDUCTIONS)
        partials[get_group_id(0) * REDUCTIONS + r] = totals[r];

    stages.twiddled = false;
    for (int f = 0; f < OUTPUTS; f++) {
        select_field(nest, memory, INPUTS + f, &tile);
        locate_lines(nest, first_line + f * nest->lines, &tile);
        transform_tile(nest, &args, roots, twiddles, &stages, &tile);
        store_tile(nest, &args, &tile);
    }
}
