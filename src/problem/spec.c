#include "problem/spec.h"

#include "problem/axes.h"
#include "problem/check.h"
#include "problem/decomposition.h"

static void list_axes(struct spec *spec)
{
    static const enum transform transforms[] = {[WEFFT_AXIS_FOURIER] = TRANSFORM_COMPLEX,
                                                [WEFFT_AXIS_R2R] = TRANSFORM_R2R,
                                                [WEFFT_AXIS_SKIP] = TRANSFORM_NONE};
    const wefft_problem *problem = &spec->problem;
    spec->real_axis = problem->kind == WEFFT_R2C ? axes_last(problem, WEFFT_AXIS_FOURIER) : NO_AXIS;
    for (int k = 0; k < problem->ndim; k++) {
        const bool halved = k == spec->real_axis;
        const bool periodic =
            problem->axis[k] == WEFFT_AXIS_FOURIER || problem->kind == WEFFT_TRANSPOSE;
        const int64_t n = problem->n[k], modes = problem->modes[k];
        spec->axis[k] =
            (struct axis){.transform = halved ? TRANSFORM_REAL : transforms[problem->axis[k]],
                          .r2r = problem->r2r[k],
                          .n = n,
                          .modes = modes,
                          .length = {problem->points[k], halved ? modes / 2 + 1 : modes},
                          .period = {periodic ? n : 0, periodic ? modes : 0},
                          .adjoint = problem->adjoint};
    }
}

/* The adjoint of a real transform halves most modes. Weights are integers, so its formulas double
 * the others instead, and the scale halves them all. */
static double scale_of(const struct spec *spec, bool forward)
{
    const wefft_problem *problem = &spec->problem;
    const bool halves = problem->adjoint && !forward && spec->real_axis != NO_AXIS;
    return (forward != problem->adjoint ? problem->forward_scale : problem->backward_scale) /
           (halves ? 2 : 1);
}

static void add_task(struct spec *spec, wefft_direction direction)
{
    const wefft_problem *problem = &spec->problem;
    const bool forward = direction == WEFFT_FORWARD;
    spec->task[spec->tasks++] =
        (struct task){.direction = direction,
                      .sign = problem->flip_sign ? -direction : direction,
                      .source = forward ? WEFFT_INPUT : WEFFT_OUTPUT,
                      .result = forward ? WEFFT_OUTPUT : WEFFT_INPUT,
                      .load_callback = forward ? problem->forward_load : problem->backward_load,
                      .store_callback = forward ? problem->forward_store : problem->backward_store,
                      .scale = scale_of(spec, forward)};
}

wefft_status spec_create(const wefft_problem *problem, int ranks, struct spec *spec)
{
    *spec = (struct spec){.problem = *problem, .ranks = ranks};
    TRY(problem_check(&spec->problem, ranks));
    list_axes(spec);
    add_task(spec, WEFFT_FORWARD);
    add_task(spec, WEFFT_BACKWARD);
    return decomposition_choose(spec);
}

/* Values of the caller's own type cannot be added. */
void spec_make_halo(const wefft_problem *original, struct spec *spec)
{
    spec->is_halo = true;
    spec->problem.measure = spec->problem.destroy_input = false;
    spec->tasks = original->input_format == WEFFT_BYTES || original->input_value_bytes ? 1 : 2;
    for (struct task *task = spec->task; task < spec->task + spec->tasks; task++)
        *task = (struct task){task->direction, .source = WEFFT_INPUT, WEFFT_INPUT, .scale = 1};
}

struct spec spec_of_chirp(const struct spec *user, const struct chirp *chirp)
{
    struct spec spec = {.problem = {.precision = user->problem.precision,
                                    .ndim = 1,
                                    .n = {chirp->padded},
                                    .batch = 1,
                                    .forward_scale = 1 / (double)chirp->padded,
                                    .tuple = 1,
                                    .outer_batch = {1, 1, 1},
                                    .axis = {WEFFT_AXIS_FOURIER},
                                    .modes = {chirp->padded},
                                    .points = {chirp->padded}},
                        .ranks = user->ranks,
                        .chirp = *chirp};
    list_axes(&spec);
    add_task(&spec, WEFFT_FORWARD);
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        spec.side[side] = chirp->distributed
                              ? decomposition_matrix(&spec, chirp->padded, side == WEFFT_INPUT)
                              : decomposition_whole(&spec, side);
    return spec;
}

const struct task *spec_task(const struct spec *spec, wefft_direction direction)
{
    for (const struct task *task = spec->task; task < spec->task + spec->tasks; task++)
        if (task->direction == direction) return task;
    return NULL;
}
