/* Forward transforms of a few values in registers, in natural order. On a CPU each value is a
 * vector, with one line in each lane. All loops have constant bounds, and unroll completely. */
#if !VECTORS
typedef real lanes;
#elif DOUBLE
#define LANES VECTORS
typedef VECTOR_OF(double, LANES) lanes;
#else
#define LANES VECTORS
typedef VECTOR_OF(float, LANES) lanes;
#endif

typedef struct {
    lanes re, im;
} value;

INLINE value make_value(lanes re, lanes im)
{
    const value made = {re, im};
    return made;
}

INLINE value plus(value a, value b)
{
    return make_value(a.re + b.re, a.im + b.im);
}

INLINE value minus(value a, value b)
{
    return make_value(a.re - b.re, a.im - b.im);
}

INLINE value times(value a, value b)
{
    return make_value(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

INLINE value times_minus_i(value a)
{
    return make_value(a.im, -a.re);
}

INLINE value plus_scaled(value a, real factor, value b)
{
    return make_value(a.re + factor * b.re, a.im + factor * b.im);
}

INLINE value value_of(cplx z)
{
    return make_value((lanes)z.x, (lanes)z.y);
}

/* exp(-2 pi i k / n), for k below n. */
INLINE cplx constant_root(__constant real (*table)[2], int n, int k)
{
    return 2 * k <= n ? CPLX(table[k][0], -table[k][1]) : CPLX(table[n - k][0], table[n - k][1]);
}

INLINE value rotated(value a, __constant real (*table)[2], int n, int k)
{
    return k == 0       ? a
           : 4 * k == n ? times_minus_i(a)
                        : times(a, value_of(constant_root(table, n, k)));
}

/* A copy's butterfly. */
INLINE void wefft_dft1(value *v)
{
}

INLINE void wefft_dft2(value *v)
{
    const value sum = plus(v[0], v[1]);
    v[1] = minus(v[0], v[1]);
    v[0] = sum;
}

INLINE void wefft_dft4(value *v)
{
    const value even_sum = plus(v[0], v[2]), even_difference = minus(v[0], v[2]);
    const value odd_sum = plus(v[1], v[3]), odd_difference = times_minus_i(minus(v[1], v[3]));
    v[0] = plus(even_sum, odd_sum);
    v[1] = plus(even_difference, odd_difference);
    v[2] = minus(even_sum, odd_sum);
    v[3] = minus(even_difference, odd_difference);
}

/* Inputs j and n - j meet the same cosines and opposite sines, and so do the outputs. */
#define ODD_PRIME(n, a, b, points)                                                         \
    INLINE void wefft_dft##n(value *v)                                                     \
    {                                                                                      \
        const value first = v[0];                                                          \
        value sum[n / 2], difference[n / 2];                                               \
        UNROLLED (j, n / 2) {                                                              \
            sum[j] = plus(v[j + 1], v[n - 1 - j]);                                         \
            difference[j] = times_minus_i(minus(v[j + 1], v[n - 1 - j]));                  \
            v[0] = plus(v[0], sum[j]);                                                     \
        }                                                                                  \
        UNROLLED (k, n / 2) {                                                              \
            value even = first, odd = value_of(CPLX(0, 0));                                \
            UNROLLED (j, n / 2) {                                                          \
                const cplx root = constant_root(wefft_roots##n, n, (j + 1) * (k + 1) % n); \
                even = plus_scaled(even, root.x, sum[j]);                                  \
                odd = plus_scaled(odd, -root.y, difference[j]);                            \
            }                                                                              \
            v[k + 1] = plus(even, odd);                                                    \
            v[n - 1 - k] = minus(even, odd);                                               \
        }                                                                                  \
    }

/* Cooley and Tukey: transforms of length a, roots from a table of `points`, then length b. */
#define PRODUCT(n, a, b, points)                                                           \
    INLINE void wefft_dft##n(value *v)                                                     \
    {                                                                                      \
        value rows[a][b];                                                                  \
        UNROLLED (j, b) {                                                                  \
            value column[a];                                                               \
            UNROLLED (i, a)                                                                \
                column[i] = v[i * b + j];                                                  \
            wefft_dft##a(column);                                                          \
            UNROLLED (i, a)                                                                \
                rows[i][j] =                                                               \
                    rotated(column[i], wefft_roots##points, points, i * j * (points / n)); \
        }                                                                                  \
        UNROLLED (i, a) {                                                                  \
            wefft_dft##b(rows[i]);                                                         \
            UNROLLED (j, b)                                                                \
                v[i + a * j] = rows[i][j];                                                 \
        }                                                                                  \
    }

/* Good and Thomas: if a and b are coprime, the right order of the indices leaves no roots. */
#define COPRIME(n, a, b, points)                    \
    INLINE void wefft_dft##n(value *v)              \
    {                                               \
        value rows[a][b];                           \
        UNROLLED (j, b) {                           \
            value column[a];                        \
            UNROLLED (i, a)                         \
                column[i] = v[(i * b + j * a) % n]; \
            wefft_dft##a(column);                   \
            UNROLLED (i, a)                         \
                rows[i][j] = column[i];             \
        }                                           \
        UNROLLED (i, a)                             \
            wefft_dft##b(rows[i]);                  \
        UNROLLED (k, n)                             \
            v[k] = rows[k % a][k % b];              \
    }

#define WRITTEN_OUT(n, a, b, points)
#define DEFINE_BUTTERFLY(radix, on_cpu, method, a, b, points) method(radix, a, b, points)
RADICES(DEFINE_BUTTERFLY)
