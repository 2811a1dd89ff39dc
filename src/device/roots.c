#include "device/roots.h"

#include <math.h>
#include <stdlib.h>

#include "base/integer.h"
#include "plan/schedule/tables.h"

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

wefft_status roots_for_stages(struct runtime *runtime, const struct shape *shape,
                              wefft_precision precision, struct memory **table)
{
#define FIELD_OF_SHAPE(name) shape->name
    const int64_t radix[MAX_STAGES] = SHAPE_RADICES(FIELD_OF_SHAPE);
    const int64_t length = shape->length, count = tables_stage_roots(shape);
    const size_t bytes = (size_t)(count * format_bytes(FORMAT_COMPLEX, precision));
    void *roots = calloc(bytes, 1);
    if (!roots) return OUT_OF_HOST_MEMORY();
    for (int64_t stage = 0, done = 1, other = 1; stage < MAX_STAGES && radix[stage];
         done *= radix[stage++]) {
        if (done * shape_minor(shape) == length || done * shape_row(shape) == length)
            other = done; /* points done along earlier axes */
        for (int64_t at = done; at < done * radix[stage]; at++)
            put(roots, at, precision,
                exact_root(at / done * (at % done / other), done / other * radix[stage]));
    }
    wefft_status status =
        shape_points(shape) ? put_chirp(roots, shape_points(shape), length, precision) : WEFFT_OK;
    THEN(status, runtime->make_table(runtime, roots, bytes, table));
    free(roots);
    return status;
}

wefft_status roots_for_tile(struct runtime *runtime, const struct nest *nest, int64_t side,
                            wefft_precision precision, struct memory **table)
{
    const int64_t step = nest->squares.row[FORM_ROW] * nest->form[FORM_COLUMN].line;
    const size_t bytes = (size_t)(side * side * format_bytes(FORMAT_COMPLEX, precision));
    void *roots = malloc(bytes);
    if (!roots) return OUT_OF_HOST_MEMORY();
    for (int64_t at = 0; at < side * side; at++)
        put(roots, at, precision, exact_root(at / side * (at % side) * step, nest->twiddle_order));
    const wefft_status status = runtime->make_table(runtime, roots, bytes, table);
    free(roots);
    return status;
}

wefft_status roots_in_levels(struct runtime *runtime, int64_t order, wefft_precision precision,
                             struct memory **table)
{
    enum { LEVEL_SIZE = 1 << TWIDDLE_BITS };
    union {
        double wide[2];
        float narrow[4];
    } roots[ROOTS_IN_LEVELS];
    int64_t count = 0, shift = bit_length(order - 1);
    for (int level = 0; level < LEVELS_OF_ROOTS; level++) {
        shift = max64(0, shift - TWIDDLE_BITS);
        for (int64_t digit = 0; digit < LEVEL_SIZE; digit++) {
            struct root root = exact_root(digit << shift, order);
            root.re -= level;
            put(roots, count++, precision, root);
        }
    }
    put(roots, count++, precision, (struct root){2 * M_PIl / (long double)order, 0});
    return runtime->make_table(runtime, roots,
                               (size_t)(count * format_bytes(FORMAT_COMPLEX, precision)), table);
}

wefft_status roots_flat(struct runtime *runtime, int64_t order, wefft_precision precision,
                        struct memory **table)
{
    const size_t bytes = (size_t)(order * format_bytes(FORMAT_COMPLEX, precision));
    void *roots = malloc(bytes);
    if (!roots) return OUT_OF_HOST_MEMORY();
    for (int64_t k = 0; k < order; k++)
        put(roots, k, precision, exact_root(k, order));
    const wefft_status status = runtime->make_table(runtime, roots, bytes, table);
    free(roots);
    return status;
}
