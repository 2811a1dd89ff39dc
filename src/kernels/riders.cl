/* The factors of enum ride, as functions of an element's position p. */

/* (a b + c) mod order. Barrett's quotient is short by at most 2. */
INLINE ulong multiply_mod(__constant struct rider *rider, ulong a, ulong b, ulong c)
{
    const ulong x = a * b + c, order = rider->order;
    ulong rest = x - mul_hi(x, (ulong)rider->reciprocal) * order;
    UNROLLED (step, 2)
        rest -= rest >= order ? order : 0;
    return rest;
}

/* The exponent of a chirp, exactly. A large p is taken a few bits at a time. */
INLINE natural chirp_exponent(__constant struct rider *rider, integer p)
{
    if (rider->period && p > rider->edge) p = (integer)rider->period - p;
    const ulong factor = 2 * (ulong)p + rider->linear;
    if (sizeof p == 4 || p <= INT_MAX) return multiply_mod(rider, p, factor, rider->constant_term);
    ulong product = 0;
    for (int shift = 56; shift >= 0; shift -= 4)
        product = multiply_mod(rider, (ulong)p >> shift & 15, factor, 16 * product);
    return multiply_mod(rider, 1, product, rider->constant_term);
}

INLINE cplx with_sign(__constant struct rider *rider, cplx forward)
{
    return (cplx)(forward.x, rider->sign > 0 ? -forward.y : forward.y);
}

INLINE cplx phase(__constant struct rider *rider, long rides, __global const cplx *restrict roots,
                  integer p)
{
    const natural k = rides & RIDE_CHIRP
                          ? chirp_exponent(rider, p)
                          : p * (integer)rider->linear + (integer)rider->constant_term;
    return with_sign(rider,
                     rides & RIDE_LEVELS ? root_of_unity(roots, rider->order_bits, k) : roots[k]);
}

INLINE cplx weight(__constant struct rider *rider, integer p)
{
    const integer edge = (integer)rider->edge;
    __constant nest_int *parts = rider->weight[p == 0 ? 0 : p < edge ? 1 : p == edge ? 2 : 3];
    return (cplx)((int)parts[0], (int)parts[1]);
}

INLINE cplx ride(__constant struct rider *rider, long rides, __global const cplx *restrict roots,
                 integer p, cplx z)
{
    if (rides & RIDE_WEIGHT) z = multiply(z, weight(rider, p));
    if (rides & RIDE_PHASE) z = multiply(z, phase(rider, rides, roots, p));
    if (rides & RIDE_TABLE) z = multiply(z, with_sign(rider, roots[p]));
    return z;
}

/* If Z is the transform of m pairs of reals, those of the even and of the odd reals are
 * (Z[p] + conj Z[m - p]) / 2 and (Z[p] - conj Z[m - p]) / 2i, and a butterfly of the two gives mode
 * p of all 2m. A join undoes that, and doubles. It ignores the imaginary parts of modes 0 and m. */
INLINE cplx mix_with_mirror(__constant struct rider *rider, long rides,
                            __global const cplx *restrict roots, integer p, cplx z, cplx mirror)
{
    if (rides & RIDE_JOIN && p == 0) z.y = mirror.y = 0;
    mirror.y = -mirror.y;
    const cplx odd = multiply(z - mirror, phase(rider, rides, roots, p)),
               turned = (cplx)(-odd.y, odd.x);
    return rides & RIDE_JOIN ? z + mirror + turned : (z + mirror - turned) * (real)0.5;
}
