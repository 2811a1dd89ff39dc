/* The ops of ops.cl, on whole cells of a CPU's tile. */
#define FACTOR_OPS (OP_WEIGHT | OP_PHASE | OP_CHIRP | OP_TABLE | OP_LEVELS)

INLINE value conjugate(value v)
{
    return make_value(v.re, -v.im);
}

/* ---- Factors ---- */

INLINE value weights(__constant struct op_data *data, integers p)
{
    const lanes place = CONVERT_LANES(p), past_edge = CONVERT_LANES(p - data->edge);
    lanes part[2];
    UNROLLED (i, 2)
        part[i] = place == 0       ? (lanes)data->weight[0][i]
                  : past_edge < 0  ? (lanes)data->weight[1][i]
                  : past_edge == 0 ? (lanes)data->weight[2][i]
                                   : (lanes)data->weight[3][i];
    return make_value(part[0], part[1]);
}

/* The phase in each lane, or else the element of the table. */
OUTLINED value phases(__constant struct op_data *data, long ops, __global const cplx *roots,
                      integers p)
{
    integers k = ops & OP_TABLE ? p : p * data->linear + data->constant_term;
    for (int w = 0; w < LANES && ops & OP_CHIRP; w++)
        ((integer *)&k)[w] = chirp_exponent(data, ((integer *)&p)[w]);
    const value forward =
        ops & OP_LEVELS ? roots_of_unity(roots, data->order_bits, k) : gather(roots, k);
    return data->sign > 0 ? conjugate(forward) : forward;
}

/* Multiplies the elements of a stretch by their factors. A line that is dropped there may have
 * none, and borrows those of another. */
OUTLINED void apply_factors(__constant struct nest *nest, __global const cplx *roots,
                            const struct tile *tile, const struct stretch *stretch, bool storing)
{
    const long ops = ON_SIDE(ops), step = nest->form[POSITION_FORM].line;
    union per_line position;
    spread(nest, tile, POSITION_FORM, &position);
    for (int w = 0; w < tile->lines; w += LANES) {
        int kept = w;
        while (kept < w + LANES && !is_kept(tile, stretch, kept))
            kept++;
        if (kept == w + LANES) continue;
        bool alike = true;
        for (int i = w; i < w + LANES; i++) {
            if (!is_kept(tile, stretch, i)) position.of[i] = position.of[kept];
            alike &= position.of[i] == position.of[kept];
        }
        for (int t = stretch->first; t < stretch->end; t++) {
            const band cell = band_of(tile, w) + (storing ? t : tile->cell[t]);
            if (alike) {
                const cplx factor =
                    apply_ops(OP, ops, roots, position.of[w] + t * step, CPLX(1, 0));
                *cell = times(*cell, value_of(factor));
                continue;
            }
            const integers p = position.band[w / LANES] + t * step;
            if (ops & OP_WEIGHT) *cell = times(*cell, weights(OP, p));
            if (ops & (OP_PHASE | OP_TABLE)) *cell = times(*cell, phases(OP, ops, roots, p));
        }
    }
}

/* ---- Splits and joins ---- */

/* mix_with_partner, for both of the two modes. */
INLINE void mix_pair(long ops, value root, value *z, value *partner)
{
    const real factor = ops & OP_JOIN ? 1 : (real)0.5, turn = ops & OP_JOIN ? -1 : (real)0.5;
    const value sum = plus(*z, conjugate(*partner)), even = {sum.re * factor, sum.im * factor};
    const value odd = times_minus_i(times(minus(*z, conjugate(*partner)), root));
    *z = plus_scaled(even, turn, odd);
    *partner = conjugate(plus_scaled(even, -turn, odd));
}

/* Splits or joins lines that are whole. Their last mode takes the spare cell of each band. */
OUTLINED void mix_lines(__constant struct nest *nest, __global const cplx *roots,
                        const struct tile *tile, bool storing)
{
    const long ops = ON_SIDE(ops) & (OP_SPLIT | OP_JOIN | OP_LEVELS);
    const int m = tile->length;
    for (int w = 0; w < tile->lines; w += LANES) {
        const band cells = band_of(tile, w);
        if (storing)
            cells[m] = cells[0];
        else
            cells[0].im = cells[m].im = 0;
        for (int p = 0; 2 * p <= m; p++) {
            const band low = cells + (storing ? p : tile->cell[p]);
            const band high = cells + (storing ? m - p : tile->cell[m - p]);
            value z = *low, partner = *high;
            mix_pair(ops, value_of(phase(OP, ops, roots, p)), &z, &partner);
            *high = partner;
            *low = z;
        }
    }
}

/* A negative address gives 0. */
OUTLINED value gather_elements(__global const char *buffer, integers address)
{
    lanes pairs[2];
    UNROLLED (w, LANES) {
        const integer at = ((integer *)&address)[w];
        ((cplx *)pairs)[w] = at < 0 ? CPLX(0, 0) : READ_COMPLEX(buffer, at);
    }
    return unzip(pairs[0], pairs[1]);
}

/* Loads complex elements whose partners are in other tiles, as begin_load does. */
OUTLINED void load_with_partners(__constant struct nest *nest, const struct ports *ports,
                                 const struct tile *tile)
{
    __constant struct op_data *data = &nest->load_op;
    const long ops = SHAPE(load_ops), m = data->edge, limit = ops & OP_GUARD ? data->limit : m + 1;
    const int bands = (tile->lines + LANES - 1) / LANES, length = tile->length;
    const bool along = SHAPE(load_along);
    union per_line start, position, edge;
    spread(nest, tile, FORM_LOAD, &start);
    spread(nest, tile, FORM_LOAD_POSITION, &position);
    spread(nest, tile, FORM_EDGE, &edge);
    const long end = SHAPE(ragged) ? nest->edge : LONG_MAX / 2;
    for (int w = tile->lines; w < bands * LANES; w++)
        edge.of[w] = end;

    for (int outer = 0; outer < (along ? bands : length); outer++)
        for (int inner = 0; inner < (along ? length : bands); inner++) {
            const int b = along ? outer : inner, t = along ? inner : outer;
            const integers absent = edge.band[b] + ALONG(FORM_EDGE, t) >= end;
            const integers p = (position.band[b] + ALONG(FORM_LOAD_POSITION, t)) & ~absent;
            const integers first = start.band[b] + ALONG(FORM_LOAD, t) - p * data->stride;
            const integers wraps = ops & OP_SPLIT ? p == 0 | p == m : (integers)0;
            const integers own = p & ~wraps, other = (m - p) & ~wraps;
            const integers dropped = absent | p >= limit;
            value z = gather_elements(ports->in, (first + own * data->stride) | dropped);
            value partner =
                gather_elements(ports->in, (first + other * data->stride) |
                                               (ops & OP_JOIN ? absent | other >= limit : dropped));
            if (ops & OP_JOIN) {
                z.im = CONVERT_LANES(p) == 0 ? 0 : z.im;
                partner.im = CONVERT_LANES(p) == 0 ? 0 : partner.im;
            }
            mix_pair(ops, phases(data, ops, ports->load_roots, p), &z, &partner);
            band_of(tile, b * LANES)[tile->cell[t]] = z;
        }
}
