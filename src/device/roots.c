#include "device/roots.h"

#include <math.h>
#include <stdlib.h>

#include "base/integer.h"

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

wefft_status roots_for_stages(struct runtime *runtime, const struct shape *shape,
                              wefft_precision precision, struct memory **table)
{
#define FIELD_OF_SHAPE(name) shape->name
    const int64_t radix[MAX_STAGES] = SHAPE_RADICES(FIELD_OF_SHAPE);
    const size_t bytes = (size_t)(shape->length * format_bytes(FORMAT_COMPLEX, precision));
    void *roots = calloc(bytes, 1);
    if (!roots) return OUT_OF_HOST_MEMORY();
    const int64_t major = shape->length / max64(1, shape->minor);
    for (int64_t stage = 0, done = 1; stage < MAX_STAGES && radix[stage]; done *= radix[stage++]) {
        const int64_t other = done < major ? 1 : major; /* points done along the other axis */
        for (int64_t at = done; at < done * radix[stage]; at++)
            put(roots, at, precision,
                exact_root(at / done * (at % done / other), done / other * radix[stage]));
    }
    const wefft_status status = runtime->make_table(runtime, roots, bytes, table);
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
    enum { LEVELS = 2, LEVEL_SIZE = 1 << TWIDDLE_BITS };
    union {
        double wide[2];
        float narrow[4];
    } roots[LEVELS * LEVEL_SIZE + 1];
    int64_t count = 0, shift = bit_length(order - 1);
    for (int level = 0; level < LEVELS; level++) {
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
