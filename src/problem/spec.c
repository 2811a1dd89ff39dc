#include "problem/spec.h"

#include "problem/check.h"
#include "problem/decomposition.h"

static enum transform transform_of(const wefft_problem *problem, int axis)
{
    switch (problem->kind) {
    case WEFFT_C2C: return TRANSFORM_COMPLEX;
    case WEFFT_R2C: return axis == problem->ndim - 1 ? TRANSFORM_REAL : TRANSFORM_COMPLEX;
    case WEFFT_R2R: return TRANSFORM_R2R;
    case WEFFT_TRANSPOSE: break;
    }
    return TRANSFORM_NONE;
}

static void list_axes(struct spec *spec)
{
    const wefft_problem *problem = &spec->problem;
    spec->real_axis = NO_AXIS;
    for (int k = 0; k < problem->ndim; k++) {
        const enum transform transform = transform_of(problem, k);
        const int64_t n = problem->n[k];
        spec->axis[k] = (struct axis){.transform = transform,
                                      .r2r = problem->r2r[k],
                                      .n = n,
                                      .length = {n, transform == TRANSFORM_REAL ? n / 2 + 1 : n},
                                      .period = transform == TRANSFORM_R2R ? 0 : n};
        if (transform == TRANSFORM_REAL) spec->real_axis = k;
    }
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
                      .scale = forward ? problem->forward_scale : problem->backward_scale};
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

struct spec spec_of_chirp(const struct spec *user, const struct chirp *chirp)
{
    struct spec spec = {.problem = {.precision = user->problem.precision,
                                    .ndim = 1,
                                    .n = {chirp->padded},
                                    .batch = 1,
                                    .forward_scale = 1 / (double)chirp->padded,
                                    .tuple = 1,
                                    .outer_batch = {1, 1, 1}},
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
