/* The factors of enum op, as functions of an element's position p. */

/* Makhoul's order for cosine transforms: the even indices upward, and then the odd ones downward.
 */
INLINE integer permuted(__constant struct op_data *data, integer p)
{
    const integer end = (integer)data->end;
    return 2 * p < end ? 2 * p : 2 * (end - p) - 1;
}

/* These read their numbers whatever p is. A compiler may not move a read out of a condition, and
 * would then give each element branches of its own. */
INLINE integer jump_at(__constant struct op_data *data, long ops, integer p, nest_int jump)
{
    const integer resume = (integer)data->resume;
    if (ops & OP_PERMUTE) return (permuted(data, p) - p) * (integer)jump;
    return ops & OP_RESUME && p >= resume ? (integer)jump : 0;
}

/* Whether the guard keeps element p from memory. */
INLINE bool is_dropped(__constant struct op_data *data, long ops, integer p)
{
    const integer limit = (integer)data->limit, resume = (integer)data->resume,
                  end = (integer)data->end;
    const bool resumed = ops & OP_RESUME && (natural)(p - resume) < (natural)(end - resume);
    if (ops & OP_PERMUTE) return ops & OP_GUARD && (natural)permuted(data, p) >= (natural)limit;
    return ops & OP_GUARD && (p >= limit) & !resumed;
}

/* (a b + c) mod order. Barrett's quotient is short by at most 2. */
INLINE ulong multiply_mod(__constant struct op_data *data, ulong a, ulong b, ulong c)
{
    const ulong x = a * b + c, order = data->order;
    ulong rest = x - mul_hi(x, (ulong)data->reciprocal) * order;
    UNROLLED (step, 2)
        rest -= rest >= order ? order : 0;
    return rest;
}

/* The exponent of a chirp, exactly. A large p is taken a few bits at a time. */
INLINE natural chirp_exponent(__constant struct op_data *data, integer p)
{
    if (data->period && p > data->edge) p = (integer)data->period - p;
    const ulong factor = data->square * (ulong)p + data->linear;
    if (sizeof p == 4 || p <= INT_MAX / 2)
        return multiply_mod(data, p, factor, data->constant_term);
    ulong product = 0;
    for (int shift = 56; shift >= 0; shift -= 4)
        product = multiply_mod(data, (ulong)p >> shift & 15, factor, 16 * product);
    return multiply_mod(data, 1, product, data->constant_term);
}

INLINE cplx with_sign(__constant struct op_data *data, cplx forward)
{
    return CPLX(forward.x, data->sign > 0 ? -forward.y : forward.y);
}

INLINE cplx phase(__constant struct op_data *data, long ops, __global const cplx *restrict roots,
                  integer p)
{
    const natural k = ops & OP_CHIRP ? chirp_exponent(data, p)
                                     : p * (integer)data->linear + (integer)data->constant_term;
    return with_sign(data, ops & OP_LEVELS ? root_of_unity(roots, data->order_bits, k) : roots[k]);
}

INLINE cplx weight(__constant struct op_data *data, integer p)
{
    const integer edge = (integer)data->edge;
    cplx zone[4];
    UNROLLED (i, 4)
        zone[i] = CPLX((int)data->weight[i][0], (int)data->weight[i][1]);
    return p == 0 ? zone[0] : p < edge ? zone[1] : p == edge ? zone[2] : zone[3];
}

INLINE cplx apply_ops(__constant struct op_data *data, long ops,
                      __global const cplx *restrict roots, integer p, cplx z)
{
    if (ops & OP_WEIGHT) z = multiply(z, weight(data, p));
    if (ops & OP_PHASE) z = multiply(z, phase(data, ops, roots, p));
    if (ops & OP_TABLE) z = multiply(z, with_sign(data, roots[p]));
    return z;
}

/* The factor of a split or a join, for modes 0 and m or for the others. */
INLINE real mixing_factor(__constant struct op_data *data, long ops, bool at_end)
{
    const real end = (int)data->weight[0][0], inner = (int)data->weight[1][0];
    return (at_end ? end : inner) * (ops & OP_JOIN ? 1 : (real)0.5);
}

/* If Z is the transform of m pairs of reals, those of the even and of the odd reals are
 * (Z[p] + conj Z[m - p]) / 2 and (Z[p] - conj Z[m - p]) / 2i, and a butterfly of the two gives mode
 * p of all 2m. A join undoes that, and doubles. It ignores the imaginary parts of modes 0 and m. */
INLINE cplx mix_with_partner(__constant struct op_data *data, long ops,
                             __global const cplx *restrict roots, integer p, cplx z, cplx partner)
{
    if (ops & OP_JOIN && p == 0) z.y = partner.y = 0;
    partner.y = -partner.y;
    const cplx even = z + partner, odd = z - partner;
    const cplx root = phase(data, ops, roots, p) * (real)(ops & OP_JOIN ? 1 : -1);
    const cplx mixed =
        CPLX(even.x - odd.x * root.y - odd.y * root.x, even.y + odd.x * root.x - odd.y * root.y);
    return mixed * mixing_factor(data, ops, p == 0 || p == (integer)data->edge);
}
