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
INLINE void mix_pair(long ops, real factor, value root, value *z, value *partner)
{
    const real turn = ops & OP_JOIN ? -factor : factor;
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
    const real at_ends = mixing_factor(OP, ops, true), within = mixing_factor(OP, ops, false);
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
            mix_pair(ops, p == 0 ? at_ends : within, value_of(phase(OP, ops, roots, p)), &z,
                     &partner);
            *high = partner;
            *low = z;
        }
    }
}

/* Whether element t of each line of a band exists, and both it and its partner are modes in memory
 * that need no special care. */
INLINE bool has_ordinary_modes(__constant struct nest *nest, const struct tile *tile, int w, int t)
{
    const long m = nest->load_op.edge;
    const long end = SHAPE(load_ops) & OP_GUARD ? min(m, nest->load_op.limit) : m;
    const long first = SHAPE(load_ops) & OP_JOIN ? m - end + 1 : 1;
    bool ordinary = w + LANES <= tile->lines;
    for (const struct line *line = tile->line + w; line < tile->line + w + LANES && ordinary;
         line++) {
        const integer p = AT(FORM_LOAD_POSITION, t);
        ordinary = exists(nest, line, t) && p >= first && p < end;
    }
    return ordinary;
}

/* Splits or joins elements `first` to `end` of a band, whose partners are in other tiles. */
INLINE void load_with_partners(__constant struct nest *nest, const struct kernel_args *args,
                               const struct tile *tile, int w, int first, int end)
{
    __constant struct op_data *data = &nest->load_op;
    const struct medium medium = medium_of(FORMAT_COMPLEX, 0);
    const long step = nest->form[FORM_LOAD].line,
               position_step = nest->form[FORM_LOAD_POSITION].line;
    const long partner_step = step - 2 * position_step * data->stride;
    integer own[LANES], other[LANES];
    integers p;
    for (int i = 0; i < LANES; i++) {
        const struct line *line = &tile->line[w + i];
        ((integer *)&p)[i] = AT(FORM_LOAD_POSITION, 0);
        own[i] = AT(FORM_LOAD, 0);
        other[i] = own[i] + (data->edge - 2 * AT(FORM_LOAD_POSITION, 0)) * data->stride;
    }
    const long ahead = (own[1] - own[0]) * tile->lines; /* the next tile */
    const long partner_ahead = (other[1] - other[0]) * tile->lines;
    for (int t = first; t < end; t++) {
        lanes pairs[2][2];
        UNROLLED (i, LANES) {
            const integer at = own[i] + t * step, partner_at = other[i] + t * partner_step;
            prefetch_at(medium, args->in, at + ahead);
            prefetch_at(medium, args->in, partner_at + partner_ahead);
            ((cplx *)pairs[0])[i] = READ_COMPLEX(args->in, at);
            ((cplx *)pairs[1])[i] = READ_COMPLEX(args->in, partner_at);
        }
        value z = unzip(pairs[0][0], pairs[0][1]), partner = unzip(pairs[1][0], pairs[1][1]);
        mix_pair(SHAPE(load_ops), mixing_factor(data, SHAPE(load_ops), false),
                 phases(data, SHAPE(load_ops), args->load_roots, p + t * position_step), &z,
                 &partner);
        band_of(tile, w)[tile->cell[t]] = z;
    }
}
