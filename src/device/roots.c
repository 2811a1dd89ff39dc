#include "device/roots.h"

#include <math.h>
#include <stdlib.h>

#include "base/integer.h"
#include "tuning/config.h"

struct root {
    long double re, im;
};

/* exp(-2 pi i k / n). The angle is reflected into the first octant in integers, where nothing is
 * lost, and the library's sine and cosine only ever see small arguments. */
static struct root exact_root(int64_t k, int64_t n)
{
    int64_t eighths = 8 * (k % n); /* the angle is pi/4 eighths/n */
    const bool lower = eighths > 4 * n;
    if (lower) eighths = 8 * n - eighths;
    const bool left = eighths > 2 * n;
    if (left) eighths = 4 * n - eighths;
    const bool steep = eighths > n;
    if (steep) eighths = 2 * n - eighths;

    const long double angle = M_PI_4l * ((long double)eighths / (long double)n);
    const long double cosine = steep ? sinl(angle) : cosl(angle);
    const long double sine = steep ? cosl(angle) : sinl(angle);
    return (struct root){left ? -cosine : cosine, lower ? sine : -sine};
}

static void put(void *table, int64_t place, wefft_precision precision, struct root root)
{
    if (precision == WEFFT_F32) {
        ((float *)table)[2 * place] = (float)root.re;
        ((float *)table)[2 * place + 1] = (float)root.im;
    } else {
        ((double *)table)[2 * place] = (double)root.re;
        ((double *)table)[2 * place + 1] = (double)root.im;
    }
}

/* For Bluestein's method on a line of n elements that is padded to m: the spectrum of the conjugate
 * chirp over m, and then the chirp. That is even, so the spectrum is a sum of cosines. */
static wefft_status put_chirp(void *table, int64_t n, int64_t m, wefft_precision precision)
{
    struct root *chirp = malloc((size_t)(n + m) * sizeof *chirp), *circle = chirp + n;
    if (!chirp) return OUT_OF_HOST_MEMORY();
    for (int64_t k = 0; k < m; k++)
        circle[k] = exact_root(k, m);
    for (int64_t j = 0; j < n; j++) {
        chirp[j] = exact_root(j * j, 2 * n);
        put(table, 2 * m + j, precision, chirp[j]);
    }
    for (int64_t k = 0; k < m; k++) {
        struct root sum = {1, 0};
        for (int64_t j = 1; j < n; j++) {
            sum.re += 2 * circle[j * k % m].re * chirp[j].re;
            sum.im -= 2 * circle[j * k % m].re * chirp[j].im;
        }
        put(table, m + k, precision,
            (struct root){sum.re / (long double)m, sum.im / (long double)m});
    }
    free(chirp);
    return WEFFT_OK;
}

/* After stages whose radices multiply to D, a stage of radix R finds exp(-2 pi i r k / (D R)) at
 * r D + k. The two axes of a plane ignore each other. */
static wefft_status put_stages(void *table, const struct roots *roots, wefft_precision precision)
{
    const int64_t *radix = roots->radix, length = roots->order;
    for (int64_t stage = 0, done = 1, other = 1; stage < MAX_STAGES && radix[stage];
         done *= radix[stage++]) {
        if (done * roots->minor == length || done * roots->row == length)
            other = done; /* points done along earlier axes */
        for (int64_t at = done; at < done * radix[stage]; at++)
            put(table, at, precision,
                exact_root(at / done * (at % done / other), done / other * radix[stage]));
    }
    return roots->points ? put_chirp(table, roots->points, length, precision) : WEFFT_OK;
}

/* For root_of_unity in prelude.cl. */
static void put_levels(void *table, int64_t order, wefft_precision precision)
{
    enum { LEVEL_SIZE = 1 << TWIDDLE_BITS };
    int64_t count = 0, shift = bit_length(order - 1);
    for (int level = 0; level < LEVELS_OF_ROOTS; level++) {
        shift = max64(0, shift - TWIDDLE_BITS);
        for (int64_t digit = 0; digit < LEVEL_SIZE; digit++) {
            struct root root = exact_root(digit << shift, order);
            root.re -= level;
            put(table, count++, precision, root);
        }
    }
    put(table, count, precision, (struct root){2 * M_PIl / (long double)order, 0});
}

/* The table for squares.cl holds the twiddle of row y and column x of a tile, both counted from 0.
 */
static wefft_status put_all(void *table, const struct roots *roots, wefft_precision precision)
{
    if (roots->kind == ROOTS_FOR_STAGES) return put_stages(table, roots, precision);
    if (roots->kind == ROOTS_LEVELLED) put_levels(table, roots->order, precision);
    for (int64_t at = 0; at < roots->count && roots->kind != ROOTS_LEVELLED; at++) {
        const int64_t k =
            roots->kind == ROOTS_FLAT ? at : at / roots->side * (at % roots->side) * roots->step;
        put(table, at, precision, exact_root(k, roots->order));
    }
    return WEFFT_OK;
}

wefft_status roots_make_table(struct runtime *runtime, const struct roots *roots,
                              wefft_precision precision, struct memory **table)
{
    if (roots->kind == ROOTS_NONE) return WEFFT_OK;
    const size_t bytes = (size_t)(roots->count * format_bytes(FORMAT_COMPLEX, precision));
    void *values = calloc(bytes, 1);
    if (!values) return OUT_OF_HOST_MEMORY();
    wefft_status status = put_all(values, roots, precision);
    THEN(status, runtime->make_table(runtime, values, bytes, table));
    free(values);
    return status;
}
