#include "reference.h"

#include <fftw3.h>
#include <math.h>

#include "harness.h"

static int64_t batch_of(const wefft_problem *problem)
{
    return problem->batch ? problem->batch : 1;
}

int64_t reference_count(const wefft_problem *problem, wefft_side side)
{
    (void)side;
    int64_t count = batch_of(problem);
    for (int axis = 0; axis < problem->ndim; axis++)
        count *= problem->n[axis];
    return count;
}

static double random_real(const wefft_problem *problem, uint64_t key)
{
    const double value = (double)(scramble(key) >> 11) * 0x1p-53 - 0.5;
    return problem->precision == WEFFT_F32 ? (float)value : value;
}

exact reference_input(const wefft_problem *problem, int64_t number, uint64_t seed)
{
    const uint64_t key = scramble(seed) + 2 * (uint64_t)number;
    return random_real(problem, key) + I * random_real(problem, key + 1);
}

static void transform(const wefft_problem *problem, int sign, exact *data)
{
    fftwl_iodim64 axes[WEFFT_MAX_DIMS];
    ptrdiff_t stride = 1;
    for (int axis = problem->ndim - 1; axis >= 0; stride *= problem->n[axis--])
        axes[axis] = (fftwl_iodim64){problem->n[axis], stride, stride};
    const fftwl_iodim64 batch = {batch_of(problem), stride, stride};
    fftwl_plan plan =
        fftwl_plan_guru64_dft(problem->ndim, axes, 1, &batch, data, data, sign, FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

static void twiddle(const wefft_problem *problem, int sign, exact *data)
{
    const int64_t columns = problem->n[1], n = problem->n[0] * columns;
    for (int64_t i = 0; i < n * batch_of(problem); i++) {
        const int64_t exponent = i % n / columns * (i % columns);
        data[i] *= cexpl(2 * sign * M_PIl * I * (long double)exponent / (long double)n);
    }
}

static double scale_of(const wefft_problem *problem, wefft_direction direction)
{
    const double scale =
        direction == WEFFT_FORWARD ? problem->forward_scale : problem->backward_scale;
    return scale ? scale : 1;
}

exact *reference_result(const wefft_problem *problem, wefft_direction direction, uint64_t seed)
{
    const int sign = problem->flip_sign ? -direction : direction;
    const int64_t count = reference_count(problem, side_read(direction));
    exact *data = allocate((size_t)count * sizeof *data);
    for (int64_t i = 0; i < count; i++)
        data[i] = scale_of(problem, direction) * reference_input(problem, i, seed);
    if (problem->kind == WEFFT_C2C) transform(problem, sign, data);
    if (problem->twiddle) twiddle(problem, sign, data);
    return data;
}

double reference_bound(const wefft_problem *problem, wefft_direction direction)
{
    if (problem->single_wire) return 1e-7;
    if (problem->kind == WEFFT_TRANSPOSE && !problem->twiddle && scale_of(problem, direction) == 1)
        return 0;
    return problem->precision == WEFFT_F32 ? 5e-7 : 1e-15;
}
