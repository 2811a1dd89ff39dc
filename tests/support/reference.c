#include "reference.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

#include "harness.h"

bool side_is_real(const wefft_problem *problem, wefft_side side)
{
    return problem->kind == WEFFT_R2R || problem->input_format >= WEFFT_REALS ||
           (problem->kind == WEFFT_R2C && side == WEFFT_INPUT);
}

wefft_axis axis_sort(const wefft_problem *problem, int axis)
{
    if (problem->axis[axis]) return problem->axis[axis];
    return problem->kind == WEFFT_R2R         ? WEFFT_AXIS_R2R
           : problem->kind == WEFFT_TRANSPOSE ? WEFFT_AXIS_SKIP
                                              : WEFFT_AXIS_FOURIER;
}

static bool is_halved(const wefft_problem *problem, int axis)
{
    for (int later = axis + 1; later < problem->ndim; later++)
        if (axis_sort(problem, later) == WEFFT_AXIS_FOURIER) return false;
    return problem->kind == WEFFT_R2C && axis_sort(problem, axis) == WEFFT_AXIS_FOURIER;
}

static int64_t held(const wefft_problem *problem, wefft_side side, int axis)
{
    const int64_t count = (side == WEFFT_INPUT ? problem->points : problem->modes)[axis];
    return count ? count : problem->n[axis];
}

int64_t side_length(const wefft_problem *problem, wefft_side side, int axis)
{
    const int64_t count = held(problem, side, axis);
    return side == WEFFT_OUTPUT && is_halved(problem, axis) ? count / 2 + 1 : count;
}

int64_t side_period(const wefft_problem *problem, wefft_side side, int axis)
{
    if (problem->kind != WEFFT_TRANSPOSE && axis_sort(problem, axis) != WEFFT_AXIS_FOURIER)
        return 0;
    return side == WEFFT_OUTPUT ? held(problem, side, axis) : problem->n[axis];
}

int64_t batch_count(const wefft_problem *problem)
{
    int64_t count = at_least_1(problem->batch);
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        count *= at_least_1(problem->outer_batch[outer]);
    return count;
}

int64_t reference_count(const wefft_problem *problem, wefft_side side)
{
    int64_t count = batch_count(problem) * at_least_1(problem->tuple);
    for (int axis = 0; axis < problem->ndim; axis++)
        count *= side_length(problem, side, axis);
    return count;
}

static double scale_of(const wefft_problem *problem, wefft_direction direction)
{
    const bool forward = (direction == WEFFT_FORWARD) != problem->adjoint;
    const double scale = forward ? problem->forward_scale : problem->backward_scale;
    return scale ? scale : 1;
}

static double random_real(const wefft_problem *problem, uint64_t key)
{
    const double value = (double)(scramble(key) >> 11) * 0x1p-53 - 0.5;
    return problem->precision == WEFFT_F32 ? (float)value : value;
}

exact reference_input(const wefft_problem *problem, wefft_side side, int64_t number, uint64_t seed)
{
    const uint64_t key = scramble(seed) + 2 * (uint64_t)number;
    if (problem->input_format == WEFFT_BYTES) return scramble(key) % 255;

    /* The result of an extreme scale must still be a normal float. */
    const double scale =
        fabs(scale_of(problem, side == WEFFT_INPUT ? WEFFT_FORWARD : WEFFT_BACKWARD));
    const long double size = scale > 1e30 ? 0x1p-80L : scale < 1e-30 ? 0x1p80L : 1;
    return size * (random_real(problem, key) +
                   (side_is_real(problem, side) ? 0 : I * random_real(problem, key + 1)));
}

/* ---- The whole grid, in complex numbers, with every point and every mode ---- */

/* Where a value of a side lies on it, or -1 for the zero in the middle of an even number of modes.
 * `twice` is set if a mode also stands for its conjugate. */
static int64_t place_on_grid(const wefft_problem *problem, wefft_side side, int64_t number,
                             bool *twice)
{
    int64_t weight = at_least_1(problem->tuple), place = number % weight;
    number /= weight;
    for (int axis = problem->ndim - 1; axis >= 0; weight *= problem->n[axis--]) {
        const int64_t n = problem->n[axis], m = held(problem, side, axis),
                      length = side_length(problem, side, axis);
        int64_t index = number % length;
        number /= length;
        if (side == WEFFT_OUTPUT && axis_sort(problem, axis) == WEFFT_AXIS_FOURIER) {
            if (m < n && 2 * index == m) return -1;
            if (is_halved(problem, axis)) *twice = index > 0 && 2 * index < n;
            if (2 * index > m) index += n - m;
        }
        place += index * weight;
    }
    return place + number * weight;
}

static int64_t grid_count(const wefft_problem *problem)
{
    int64_t count = batch_count(problem) * at_least_1(problem->tuple);
    for (int axis = 0; axis < problem->ndim; axis++)
        count *= problem->n[axis];
    return count;
}

/* An r2r axis takes the two parts for a tuple of reals. */
static void transform_axis(const wefft_problem *problem, wefft_direction direction, int axis,
                           exact *grid)
{
    static const fftwl_r2r_kind kinds_of[][2] = {
        [WEFFT_R2HC] = {FFTW_R2HC, FFTW_HC2R},       [WEFFT_HC2R] = {FFTW_HC2R, FFTW_R2HC},
        [WEFFT_DHT] = {FFTW_DHT, FFTW_DHT},          [WEFFT_DCT1] = {FFTW_REDFT00, FFTW_REDFT00},
        [WEFFT_DCT2] = {FFTW_REDFT10, FFTW_REDFT01}, [WEFFT_DCT3] = {FFTW_REDFT01, FFTW_REDFT10},
        [WEFFT_DCT4] = {FFTW_REDFT11, FFTW_REDFT11}, [WEFFT_DST1] = {FFTW_RODFT00, FFTW_RODFT00},
        [WEFFT_DST2] = {FFTW_RODFT10, FFTW_RODFT01}, [WEFFT_DST3] = {FFTW_RODFT01, FFTW_RODFT10},
        [WEFFT_DST4] = {FFTW_RODFT11, FFTW_RODFT11}};
    const bool fourier = axis_sort(problem, axis) == WEFFT_AXIS_FOURIER;
    const ptrdiff_t n = problem->n[axis], parts = fourier ? 1 : 2;
    ptrdiff_t inner = parts * at_least_1(problem->tuple);
    for (int later = axis + 1; later < problem->ndim; later++)
        inner *= problem->n[later];
    const fftwl_iodim64 line = {n, inner, inner};
    const fftwl_iodim64 loops[] = {
        {inner, 1, 1}, {parts * grid_count(problem) / (n * inner), n * inner, n * inner}};
    const int sign = problem->flip_sign ? -direction : direction;
    fftwl_plan plan =
        fourier
            ? fftwl_plan_guru64_dft(1, &line, 2, loops, grid, grid, sign, FFTW_ESTIMATE)
            : fftwl_plan_guru64_r2r(1, &line, 2, loops, (long double *)grid, (long double *)grid,
                                    &kinds_of[problem->r2r[axis]][direction == WEFFT_BACKWARD],
                                    FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

static void twiddle(const wefft_problem *problem, wefft_direction direction, exact *data)
{
    const int64_t columns = problem->n[1], n = problem->n[0] * columns;
    for (int64_t i = 0; i < reference_count(problem, WEFFT_INPUT); i++) {
        const int64_t place = i / at_least_1(problem->tuple) % n,
                      exponent = place / columns * (place % columns);
        data[i] *= cexpl((problem->flip_sign ? -2 : 2) * (int)direction * M_PIl * I *
                         (long double)exponent / (long double)n);
    }
}

/* An adjoint's forward transform is the plain one with these factors on its two sides, and its
 * backward one divides by them. The "adjoint" suite shows that this gives the adjoint. */
static double adjoint_factor(const wefft_problem *problem, wefft_side side, int64_t number)
{
    double factor = 1;
    number /= at_least_1(problem->tuple);
    for (int axis = problem->ndim - 1; axis >= 0 && problem->adjoint; axis--) {
        const int64_t n = problem->n[axis], i = number % side_length(problem, side, axis);
        const int kind = axis_sort(problem, axis) == WEFFT_AXIS_R2R ? (int)problem->r2r[axis] : -1;
        const bool paired = 2 * i % n != 0, first = i == 0, last = i == n - 1;
        number /= side_length(problem, side, axis);
        if (kind == WEFFT_DCT1 && (first || last)) factor *= side == WEFFT_INPUT ? 2 : 0.5;
        if (side == WEFFT_INPUT) {
            if (kind == WEFFT_HC2R && paired) factor /= 2;
            if ((kind == WEFFT_DCT3 && first) || (kind == WEFFT_DST3 && last)) factor *= 2;
        } else {
            if ((kind == WEFFT_R2HC || is_halved(problem, axis)) && paired) factor *= 2;
            if ((kind == WEFFT_DCT2 && first) || (kind == WEFFT_DST2 && last)) factor /= 2;
        }
    }
    return factor;
}

static exact weighted(const wefft_problem *problem, wefft_direction direction, wefft_side side,
                      int64_t number, exact value)
{
    const double factor = adjoint_factor(problem, side, number);
    return direction == WEFFT_FORWARD ? value * factor : value / factor;
}

/* Reals are the real part of the transform of half a spectrum, in which most modes count twice. */
exact *reference_transform(const wefft_problem *problem, wefft_direction direction,
                           const exact *input)
{
    const wefft_side from = side_read(direction), to = side_written(direction);
    const int64_t inputs = reference_count(problem, from), outputs = reference_count(problem, to);
    exact *grid = allocate((size_t)grid_count(problem) * sizeof *grid);
    for (int64_t i = 0; i < inputs; i++) {
        bool twice = false;
        const int64_t place = place_on_grid(problem, from, i, &twice);
        if (place >= 0)
            grid[place] = (twice ? 2 : 1) * scale_of(problem, direction) *
                          weighted(problem, direction, from, i, input[i]);
    }
    for (int axis = 0; axis < problem->ndim; axis++)
        if (axis_sort(problem, axis) != WEFFT_AXIS_SKIP)
            transform_axis(problem, direction, axis, grid);
    if (problem->twiddle) twiddle(problem, direction, grid);
    for (int64_t i = 0; i < outputs; i++) { /* no place is below its number */
        bool twice = false;
        const int64_t place = place_on_grid(problem, to, i, &twice);
        grid[i] = place < 0 ? 0 : side_is_real(problem, to) ? creall(grid[place]) : grid[place];
        grid[i] = weighted(problem, direction, to, i, grid[i]);
    }
    return grid;
}

exact *reference_result(const wefft_problem *problem, wefft_direction direction, uint64_t seed)
{
    const int64_t count = reference_count(problem, side_read(direction));
    exact *input = allocate((size_t)count * sizeof *input);
    for (int64_t i = 0; i < count; i++)
        input[i] = reference_input(problem, side_read(direction), i, seed);
    exact *result = reference_transform(problem, direction, input);
    free(input);
    return result;
}

double reference_bound(const wefft_problem *problem, wefft_direction direction)
{
    bool harder = false, moves = !problem->twiddle && scale_of(problem, direction) == 1;
    for (int axis = 0; axis < problem->ndim; axis++) {
        const wefft_axis sort = axis_sort(problem, axis);
        harder = harder || sort == WEFFT_AXIS_R2R ||
                 (sort == WEFFT_AXIS_FOURIER && !is_smooth(problem->n[axis], 31));
        moves = moves && sort == WEFFT_AXIS_SKIP;
    }
    if (problem->single_wire) return harder ? 2e-7 : 1e-7;
    return moves ? 0 : (problem->precision == WEFFT_F32 ? 5e-7 : 1e-15) * (harder ? 2 : 1);
}
