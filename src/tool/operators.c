#include "operators.h"

#define SOURCE(...) #__VA_ARGS__

/* clang-format off */
static const char source[] = SOURCE(
    void cross_product(const wefft_access *at, const wefft_real *in, wefft_real *out)
    {
        out[0] = in[1] * in[5] - in[2] * in[4];
        out[1] = in[2] * in[3] - in[0] * in[5];
        out[2] = in[0] * in[4] - in[1] * in[3];
    }

    void poisson(const wefft_access *at, const wefft_complex *in, wefft_complex *out)
    {
        wefft_real square = 0;
        for (int axis = 0; axis < 8; axis++)
            square += (wefft_real)at->wavenumber[axis] * (wefft_real)at->wavenumber[axis];
        if (square > 0) *out = *in * (-1 / square);
    }

    void convolution(const wefft_access *at, const wefft_complex *in, wefft_complex *out,
                     const wefft_complex *g)
    {
        *out = WEFFT_COMPLEX(g->x * in->x - g->y * in->y, g->x * in->y + g->y * in->x);
    }
);
/* clang-format on */

static const wefft_pointwise functions[] = {
    [OPERATOR_CROSS] = {WEFFT_INPUT, 6, 3, source, .function = "cross_product"},
    [OPERATOR_POISSON] = {WEFFT_OUTPUT, 1, 1, source, .function = "poisson"},
    [OPERATOR_CONVOLUTION] = {WEFFT_OUTPUT, 1, 1, source, .function = "convolution",
                              .tables = {WEFFT_TABLE_COMPLEX}}};

wefft_pointwise standard_operator(enum standard_operator which, wefft_problem *problem)
{
    double points = 1;
    problem->kind = WEFFT_R2C;
    for (int axis = 0; axis < problem->ndim; axis++) {
        const int64_t n = problem->n[axis];
        if (which == OPERATOR_CROSS && !problem->modes[axis])
            problem->modes[axis] = (n - 1) / 3 * 2 + 1;
        if (which == OPERATOR_CONVOLUTION && !problem->points[axis])
            problem->points[axis] = (n + 1) / 2;
        points *= (double)n;
    }
    *(which == OPERATOR_CROSS ? &problem->forward_scale : &problem->backward_scale) =
        points > 0 ? 1 / points : 1;
    return functions[which];
}
