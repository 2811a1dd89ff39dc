#include "definition.h"

#include <math.h>

/* A cosine or sine transform is part of a DFT of 2 (n + extra) points, with j and k shifted by so
 * many half steps. */
static const struct symmetry {
    int extra, j_halves, k_halves;
} symmetries[] = {
    [WEFFT_DCT1] = {-1, 0, 0}, [WEFFT_DCT2] = {0, 1, 0}, [WEFFT_DCT3] = {0, 0, 1},
    [WEFFT_DCT4] = {0, 1, 1},  [WEFFT_DST1] = {1, 2, 2}, [WEFFT_DST2] = {0, 1, 2},
    [WEFFT_DST3] = {0, 2, 1},  [WEFFT_DST4] = {0, 1, 1},
};

/* NULL if the axis is a DFT of its own length. */
static const struct symmetry *symmetry_of(const wefft_problem *problem, int axis)
{
    const wefft_r2r_kind kind = problem->r2r[axis];
    return problem->kind == WEFFT_R2R && kind >= WEFFT_DCT1 ? &symmetries[kind] : NULL;
}

long double complex root_of_unity(int64_t j, int64_t k, int64_t n)
{
    __extension__ const int64_t turns = (int64_t)((__int128)j * k % n);
    return cexpl(-2 * M_PIl * I * (long double)turns / (long double)n);
}

long double complex axis_wave(const wefft_problem *problem, int axis, int64_t j, int64_t k)
{
    const struct symmetry *symmetry = symmetry_of(problem, axis);
    if (!symmetry) return root_of_unity(j, k, problem->n[axis]);
    return root_of_unity(2 * j + symmetry->j_halves, 2 * k + symmetry->k_halves,
                         8 * (problem->n[axis] + symmetry->extra));
}

double axis_real_weight(const wefft_problem *problem, int axis, int64_t j, int64_t k,
                        double complex wave)
{
    const int64_t n = problem->n[axis];
    const double cosine = creal(wave), sine = -cimag(wave);

    /* A value counts twice, for its mirror image, unless it lies on the mirror. */
    switch (problem->r2r[axis]) {
    case WEFFT_R2HC: return 2 * k <= n ? cosine : sine;
    case WEFFT_HC2R: return (j == 0 || 2 * j == n ? 1 : 2) * (2 * j <= n ? cosine : sine);
    case WEFFT_DHT: return cosine + sine;
    case WEFFT_DCT1: return (j == 0 || j == n - 1 ? 1 : 2) * cosine;
    case WEFFT_DCT3: return (j == 0 ? 1 : 2) * cosine;
    case WEFFT_DCT2:
    case WEFFT_DCT4: return 2 * cosine;
    case WEFFT_DST3: return (j == n - 1 ? 1 : 2) * sine;
    case WEFFT_DST1:
    case WEFFT_DST2:
    case WEFFT_DST4: return 2 * sine;
    }
    return NAN;
}

int64_t problem_arrays(const wefft_problem *problem)
{
    int64_t arrays = at_least_1(problem->batch) * at_least_1(problem->tuple);
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        arrays *= at_least_1(problem->outer_batch[outer]);
    return arrays;
}

wefft_format problem_format(const wefft_problem *problem, wefft_side side)
{
    if (problem->kind == WEFFT_R2R || (problem->kind == WEFFT_R2C && side == WEFFT_INPUT))
        return WEFFT_REALS;
    return side == WEFFT_INPUT ? problem->input_format : problem->output_format;
}

double problem_points(const wefft_problem *problem)
{
    double points = 1;
    for (int axis = 0; axis < problem->ndim; axis++)
        points *= (double)problem->n[axis];
    return points;
}

double problem_gain(const wefft_problem *problem)
{
    double gain = 1;
    for (int axis = 0; axis < problem->ndim && problem->kind != WEFFT_TRANSPOSE; axis++) {
        const struct symmetry *symmetry = symmetry_of(problem, axis);
        const double n = (double)problem->n[axis];
        gain *= symmetry ? 2 * (n + symmetry->extra) : n;
    }
    return gain;
}
