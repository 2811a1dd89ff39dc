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

static wefft_r2r_kind kind_of(struct along along)
{
    static const wefft_r2r_kind inverses[] = {WEFFT_HC2R, WEFFT_R2HC, WEFFT_DHT,  WEFFT_DCT1,
                                              WEFFT_DCT2, WEFFT_DCT3, WEFFT_DCT4, WEFFT_DST1,
                                              WEFFT_DST2, WEFFT_DST3, WEFFT_DST4};
    const wefft_r2r_kind kind = along.problem->r2r[along.axis];
    return along.direction == WEFFT_FORWARD ? kind : inverses[kind];
}

/* NULL if the axis is a DFT of its own length. */
static const struct symmetry *symmetry_of(struct along along)
{
    return kind_of(along) >= WEFFT_DCT1 ? &symmetries[kind_of(along)] : NULL;
}

static bool is_fourier(struct along along)
{
    return axis_sort(along.problem, along.axis) == WEFFT_AXIS_FOURIER;
}

long double complex root_of_unity(int64_t j, int64_t k, int64_t n)
{
    __extension__ const int64_t turns = (int64_t)((__int128)j * k % n);
    return cexpl(-2 * M_PIl * I * (long double)turns / (long double)n);
}

/* The mode of the whole spectrum for which a stored one stands. */
static int64_t whole_mode(struct along along, int64_t index)
{
    const int64_t modes = axis_held(along.problem, WEFFT_OUTPUT, along.axis);
    return 2 * index > modes ? index + along.problem->n[along.axis] - modes : index;
}

long double complex axis_wave(struct along along, int64_t j, int64_t k)
{
    const struct symmetry *symmetry = symmetry_of(along);
    const int64_t n = along.problem->n[along.axis];
    if (is_fourier(along))
        return along.direction == WEFFT_FORWARD ? root_of_unity(j, whole_mode(along, k), n)
                                                : conjl(root_of_unity(whole_mode(along, j), k, n));
    if (!symmetry) return root_of_unity(j, k, n);
    return root_of_unity(2 * j + symmetry->j_halves, 2 * k + symmetry->k_halves,
                         8 * (n + symmetry->extra));
}

long double complex axis_advance(struct along along, int64_t steps, int64_t k)
{
    if (is_fourier(along) && along.direction == WEFFT_BACKWARD)
        return conjl(root_of_unity(steps, k, along.problem->n[along.axis]));
    return axis_wave(along, steps, k) * conjl(axis_wave(along, 0, k));
}

int64_t axis_stretch(struct along along, int64_t j)
{
    const int64_t middle = axis_held(along.problem, WEFFT_OUTPUT, along.axis) / 2;
    if (!is_fourier(along) || along.direction == WEFFT_FORWARD || j > middle) return INT64_MAX;
    return j == 0 || j == middle ? 1 : middle - j;
}

/* The mode in the middle of an even number that are kept is 0. On the way back from half a
 * spectrum, most modes also stand for their conjugates. */
static int fourier_multiple(struct along along, int64_t mode)
{
    const wefft_problem *problem = along.problem;
    const int64_t n = problem->n[along.axis], modes = axis_held(problem, WEFFT_OUTPUT, along.axis);
    bool halved = problem->kind == WEFFT_R2C && along.direction == WEFFT_BACKWARD;
    for (int later = along.axis + 1; later < problem->ndim; later++)
        halved = halved && axis_sort(problem, later) != WEFFT_AXIS_FOURIER;
    return modes < n && 2 * mode == modes ? 0 : halved && mode > 0 && 2 * mode < n ? 2 : 1;
}

static double real_weight(struct along along, int64_t j, int64_t k, double complex wave)
{
    const int64_t n = along.problem->n[along.axis];
    const double cosine = creal(wave), sine = -cimag(wave);

    /* A value counts twice, for its mirror image, unless it lies on the mirror. */
    switch (kind_of(along)) {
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

long double complex axis_weight(struct along along, int64_t j, int64_t k, long double complex wave)
{
    if (is_fourier(along))
        return wave * fourier_multiple(along, along.direction == WEFFT_FORWARD ? k : j);
    if (axis_sort(along.problem, along.axis) == WEFFT_AXIS_SKIP) return j == k;
    return real_weight(along, j, k, (double complex)wave);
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
    for (int axis = 0; axis < problem->ndim; axis++) {
        if (axis_sort(problem, axis) == WEFFT_AXIS_SKIP) continue;
        const struct symmetry *symmetry = symmetry_of((struct along){problem, WEFFT_FORWARD, axis});
        const double n = (double)problem->n[axis];
        gain *= symmetry ? 2 * (n + symmetry->extra) : n;
    }
    return gain;
}
