/* Between the two transforms of an operator's pointwise pass: the ops that end the first, the
 * caller's function, and the ops that start the second.
 *
 * Build constants, beside those of callbacks.cl:
 *   COMPONENTS        2 if the components of a complex field have lines of their own, else 1
 *   SUMS, MAXIMA      that the function reports
 *   WEFFT_TABLES(X)   X(number, type, components) for each of the function's tables
 *   THERE_EXPONENT    as scale_exponent, for the first transform
 *   THERE_CONJUGATOR, THERE_SCALED, THERE_EXIT_SIGN   likewise, as in access.cl */
#define INPUTS (WEFFT_INPUTS * COMPONENTS)
#define OUTPUTS (WEFFT_OUTPUTS * COMPONENTS)
#define REDUCTIONS (SUMS + MAXIMA)

#define CALLERS_TABLE(number, type, components) __global const type *restrict wefft_table##number
#define TABLE_PARAMETER(...) , CALLERS_TABLE(__VA_ARGS__)
#define TABLE_MEMBER(...) CALLERS_TABLE(__VA_ARGS__);
#define NOTE_TABLE(number, type, components) , wefft_table##number

typedef struct {
    long wefft_stride; /* from one component of a table to the next, in entries */
    WEFFT_TABLES(TABLE_MEMBER)
} wefft_tables;

/* In callbacks.cl, which follows the caller's source. */
INLINE void wefft_call_function(const wefft_access *at, const wefft_tables *tables, const cplx *in,
                                cplx *out);

/* The pass's own conjugator and scale are those of the second transform. Each work-group leaves its
 * sums and maxima in `partials`. */
#define POINTWISE_PARAMETERS                                                                 \
    PASS_PARAMETERS, __constant struct pointwise_ops *restrict pointwise_ops,                \
        __global const cplx *restrict there_roots, __global const cplx *restrict back_roots, \
        real there_conjugator, cplx there_scale, __global real *partials,                    \
        long table_stride WEFFT_TABLES(TABLE_PARAMETER)

struct pointwise {
    __constant struct pointwise_ops *pointwise_ops;
    __global const cplx *there_roots, *back_roots;
    wefft_tables tables;
};

/* Declares `pointwise`, and `there`, the args of the first transform. */
#define OPEN_POINTWISE                                                                    \
    const struct pointwise pointwise = {                                                  \
        pointwise_ops, there_roots, back_roots, {table_stride WEFFT_TABLES(NOTE_TABLE)}}; \
    struct kernel_args there = args;                                                      \
    there.conjugator = KNOWN_CONJUGATOR(THERE_CONJUGATOR, there_conjugator);              \
    there.scale = KNOWN_SCALE(THERE_SCALED, THERE_EXIT_SIGN, there_scale);                \
    there.boost = BOOST(THERE_EXPONENT)

INLINE void start_totals(real *totals)
{
    UNROLLED (r, REDUCTIONS)
        totals[r] = r < SUMS ? 0 : -1 / (real)0;
}

/* A dropped point is not visited, and gives zeros. A mode that is stored as 0 is visited as that.
 */
INLINE void visit_point(__constant struct nest *nest, const struct pointwise *pointwise,
                        const struct kernel_args *args, const struct line *line, int t,
                        const cplx *from, cplx *to, real *totals)
{
    __constant struct pointwise_ops *pointwise_ops = pointwise->pointwise_ops;
    __constant struct op_data *data = &KNOWN(pointwise_ops)->there_op;
    const long ops = SHAPE(there_ops);
    const integer p = AT(FORM_LOAD_POSITION, t);
    const bool zero = ops & OP_ZERO && p == (integer)data->limit;
    UNROLLED (f, OUTPUTS)
        to[f] = CPLX(0, 0);
    if (!exists(nest, line, t) || (is_dropped(data, ops, p) && !zero)) return;

    cplx in[WEFFT_INPUTS], out[WEFFT_OUTPUTS];
    UNROLLED (f, INPUTS) {
        const cplx z = zero ? CPLX(0, 0) : apply_ops(data, ops, pointwise->there_roots, p, from[f]);
        in[f / COMPONENTS] = f % COMPONENTS ? CPLX(in[f / COMPONENTS].x, z.x) : z;
    }
    wefft_access at =
        describe(args, &KNOWN(pointwise_ops)->numbering, line->base[FORM_POINT],
                 AT(FORM_POINT, t) + jump_at(data, ops, p, data->number_jump), 0, 0,
                 AT(FORM_FILTER, t) + jump_at(data, ops, p, data->address_jump), FORMAT_ONES);
    at.totals = totals;
    at.sums = SUMS;
    at.maxima = MAXIMA;
    wefft_call_function(&at, &pointwise->tables, in, out);
    if (zero) return;
    UNROLLED (f, OUTPUTS) {
        const cplx z = out[f / COMPONENTS];
        to[f] = apply_ops(&KNOWN(pointwise_ops)->back_op, SHAPE(back_ops), pointwise->back_roots, p,
                          COMPONENTS == 1 ? z : CPLX(f % COMPONENTS ? z.y : z.x, 0));
    }
}

/* Element t of all fields. With `half_length`, that is two points, and the forms count points. */
INLINE void visit_element(__constant struct nest *nest, const struct pointwise *pointwise,
                          const struct kernel_args *args, const struct line *line, int t,
                          const cplx *in, cplx *out, real *totals)
{
    const int points = SHAPE(half_length) ? 2 : 1;
    for (int second = 0; second < points; second++) {
        cplx from[INPUTS], to[OUTPUTS];
        UNROLLED (f, INPUTS)
            from[f] = second ? CPLX(in[f].y, 0) : in[f];
        visit_point(nest, pointwise, args, line, t * points + second, from, to, totals);
        UNROLLED (f, OUTPUTS)
            out[f] = second ? CPLX(out[f].x, to[f].x) : to[f];
    }
}
