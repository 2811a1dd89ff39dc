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

int64_t side_length(const wefft_problem *problem, wefft_side side, int axis)
{
    const bool halved =
        problem->kind == WEFFT_R2C && side == WEFFT_OUTPUT && axis == problem->ndim - 1;
    return halved ? problem->n[axis] / 2 + 1 : problem->n[axis];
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
        fabs(side == WEFFT_INPUT ? problem->forward_scale : problem->backward_scale);
    const long double size = scale > 1e30 ? 0x1p-80L : scale && scale < 1e-30 ? 0x1p80L : 1;
    return size * (random_real(problem, key) +
                   (side_is_real(problem, side) ? 0 : I * random_real(problem, key + 1)));
}

/* The axes for FFTW, and then its two loops. A real is the real part of an `exact`. */
static void describe_axes(const wefft_problem *problem, wefft_direction direction,
                          fftwl_iodim64 *axes)
{
    const wefft_side from = side_read(direction), to = side_written(direction);
    const bool real_pair = problem->kind != WEFFT_C2C;
    ptrdiff_t in = real_pair && side_is_real(problem, from) ? 2 : 1;
    ptrdiff_t out = real_pair && side_is_real(problem, to) ? 2 : 1;
    axes[problem->ndim] = (fftwl_iodim64){at_least_1(problem->tuple), in, out};
    in *= at_least_1(problem->tuple);
    out *= at_least_1(problem->tuple);
    for (int axis = problem->ndim - 1; axis >= 0; axis--) {
        axes[axis] = (fftwl_iodim64){problem->n[axis], in, out};
        in *= side_length(problem, from, axis);
        out *= side_length(problem, to, axis);
    }
    axes[problem->ndim + 1] = (fftwl_iodim64){batch_count(problem), in, out};
}

static fftwl_plan plan_real_to_real(const wefft_problem *problem, wefft_direction direction,
                                    const fftwl_iodim64 *axes, exact *in, exact *out)
{
    static const fftwl_r2r_kind kinds_of[][2] = {
        [WEFFT_R2HC] = {FFTW_R2HC, FFTW_HC2R},       [WEFFT_HC2R] = {FFTW_HC2R, FFTW_R2HC},
        [WEFFT_DHT] = {FFTW_DHT, FFTW_DHT},          [WEFFT_DCT1] = {FFTW_REDFT00, FFTW_REDFT00},
        [WEFFT_DCT2] = {FFTW_REDFT10, FFTW_REDFT01}, [WEFFT_DCT3] = {FFTW_REDFT01, FFTW_REDFT10},
        [WEFFT_DCT4] = {FFTW_REDFT11, FFTW_REDFT11}, [WEFFT_DST1] = {FFTW_RODFT00, FFTW_RODFT00},
        [WEFFT_DST2] = {FFTW_RODFT10, FFTW_RODFT01}, [WEFFT_DST3] = {FFTW_RODFT01, FFTW_RODFT10},
        [WEFFT_DST4] = {FFTW_RODFT11, FFTW_RODFT11}};
    fftwl_r2r_kind kinds[WEFFT_MAX_DIMS];
    for (int axis = 0; axis < problem->ndim; axis++)
        kinds[axis] = kinds_of[problem->r2r[axis]][direction == WEFFT_BACKWARD];
    return fftwl_plan_guru64_r2r(problem->ndim, axes, 2, axes + problem->ndim, (long double *)in,
                                 (long double *)out, kinds, FFTW_ESTIMATE);
}

static void transform(const wefft_problem *problem, wefft_direction direction, exact *in,
                      exact *out)
{
    fftwl_iodim64 axes[WEFFT_MAX_DIMS + 2];
    const int ndim = problem->ndim;
    fftwl_plan plan = NULL;
    describe_axes(problem, direction, axes);
    if (problem->kind == WEFFT_C2C)
        plan = fftwl_plan_guru64_dft(ndim, axes, 2, axes + ndim, in, out, direction, FFTW_ESTIMATE);
    else if (problem->kind == WEFFT_R2R)
        plan = plan_real_to_real(problem, direction, axes, in, out);
    else if (direction == WEFFT_FORWARD)
        plan = fftwl_plan_guru64_dft_r2c(ndim, axes, 2, axes + ndim, (long double *)in, out,
                                         FFTW_ESTIMATE);
    else
        plan = fftwl_plan_guru64_dft_c2r(ndim, axes, 2, axes + ndim, in, (long double *)out,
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
        data[i] *= cexpl(2 * (int)direction * M_PIl * I * (long double)exponent / (long double)n);
    }
}

static double scale_of(const wefft_problem *problem, wefft_direction direction)
{
    const double scale =
        direction == WEFFT_FORWARD ? problem->forward_scale : problem->backward_scale;
    return scale ? scale : 1;
}

/* Flipping the sign is conjugating before and after. */
exact *reference_result(const wefft_problem *problem, wefft_direction direction, uint64_t seed)
{
    const int64_t inputs = reference_count(problem, side_read(direction));
    const int64_t outputs = reference_count(problem, side_written(direction));
    const bool in_place = problem->kind == WEFFT_C2C || problem->kind == WEFFT_TRANSPOSE;
    exact *in = allocate((size_t)inputs * sizeof *in),
          *out = in_place ? in : allocate((size_t)outputs * sizeof *out);
    for (int64_t i = 0; i < inputs; i++) {
        const exact value =
            scale_of(problem, direction) * reference_input(problem, side_read(direction), i, seed);
        in[i] = problem->flip_sign ? conjl(value) : value;
    }
    if (problem->kind != WEFFT_TRANSPOSE) transform(problem, direction, in, out);
    if (problem->twiddle) twiddle(problem, direction, out);
    for (int64_t i = 0; i < outputs && problem->flip_sign; i++)
        out[i] = conjl(out[i]);
    if (in != out) free(in);
    return out;
}

double reference_bound(const wefft_problem *problem, wefft_direction direction)
{
    bool harder = problem->kind == WEFFT_R2R;
    for (int axis = 0; axis < problem->ndim && problem->kind != WEFFT_TRANSPOSE; axis++)
        harder = harder || !is_smooth(problem->n[axis]);
    if (problem->single_wire) return harder ? 2e-7 : 1e-7;
    if (problem->kind == WEFFT_TRANSPOSE && !problem->twiddle && scale_of(problem, direction) == 1)
        return 0;
    return (problem->precision == WEFFT_F32 ? 5e-7 : 1e-15) * (harder ? 2 : 1);
}
