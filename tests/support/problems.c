#include "problems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool one_in(int64_t count)
{
    return draw(1, count) == 1;
}

static void draw_shape(int64_t elements, wefft_problem *problem)
{
    const bool real = problem->kind == WEFFT_R2C || problem->kind == WEFFT_R2R;
    problem->ndim =
        problem->kind == WEFFT_TRANSPOSE ? 2 : (int)draw(1, one_in(6) ? WEFFT_MAX_DIMS : 3);
    elements = 1 + (elements >> draw(0, 6));
    for (int axis = 0; axis < problem->ndim; axis++) {
        const int64_t most = 1 + (int64_t)pow((double)elements, 1.0 / (problem->ndim - axis));
        problem->n[axis] = draw_length(most);
        if (problem->kind == WEFFT_R2R) problem->r2r[axis] = (wefft_r2r_kind)draw(0, WEFFT_DST4);
        if (problem->r2r[axis] == WEFFT_DCT1 && problem->n[axis] == 1) problem->n[axis] = 2;
        elements = 1 + elements / problem->n[axis];
    }
    if (problem->kind == WEFFT_TRANSPOSE && one_in(3)) problem->n[1] = problem->n[0] * ranks;
    if (problem->ndim > 1 || !real) problem->order = draw_order();
    if (problem->ndim == 1 && !real && one_in(3)) {
        problem->order = WEFFT_CYCLIC;
        problem->n[0] = (int64_t)ranks * ranks * draw_smooth(1 + problem->n[0] / ranks / ranks);
    }
    draw_grid(problem);
    problem->tuple = one_in(3) ? draw(1, 4) : 0;
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        problem->outer_batch[outer] = one_in(8) ? 2 : 0;
}

static int64_t draw_held(int64_t n)
{
    return toss() ? 0 : toss() ? (2 * n + 2) / 3 : draw(1, n);
}

void draw_axes(wefft_problem *problem)
{
    const bool mixes = toss(), prunes = !mixes || toss(), line = problem->ndim == 1;
    bool fourier = false;
    for (int axis = 0; axis < problem->ndim; axis++) {
        wefft_axis sort =
            mixes ? (wefft_axis)draw(WEFFT_AXIS_DEFAULT, WEFFT_AXIS_SKIP) : WEFFT_AXIS_DEFAULT;
        if ((sort == WEFFT_AXIS_FOURIER && problem->kind == WEFFT_R2R) ||
            (sort == WEFFT_AXIS_R2R && line && problem->order != WEFFT_NATURAL))
            sort = WEFFT_AXIS_DEFAULT;
        problem->axis[axis] = sort;
        sort = axis_sort(problem, axis);
        fourier = fourier || sort == WEFFT_AXIS_FOURIER;
        problem->r2r[axis] = sort == WEFFT_AXIS_R2R ? (wefft_r2r_kind)draw(0, WEFFT_DST4) : 0;
        if (problem->r2r[axis] == WEFFT_DCT1 && problem->n[axis] == 1) problem->n[axis] = 2;
        if (sort == WEFFT_AXIS_SKIP || !prunes) continue;
        problem->modes[axis] = draw_held(problem->n[axis]);
        problem->points[axis] = toss() ? 0 : draw_held(problem->n[axis]);
    }
    if (problem->kind == WEFFT_R2C && !fourier) problem->kind = WEFFT_R2R;
}

static void draw_formats(wefft_problem *problem)
{
    if (problem->kind == WEFFT_R2R || (problem->kind == WEFFT_R2C && problem->in_place)) return;
    problem->output_format = toss() ? WEFFT_PLANAR : WEFFT_INTERLEAVED;
    if (problem->kind == WEFFT_R2C) return;
    problem->input_format = problem->in_place ? problem->output_format
                            : toss()          ? WEFFT_PLANAR
                                              : WEFFT_INTERLEAVED;
    if (problem->kind == WEFFT_TRANSPOSE && !problem->twiddle && toss())
        problem->input_format = problem->output_format = WEFFT_REALS;
}

/* Now and then it is wider than the array. It never makes the array much larger. */
void draw_halo(wefft_problem *problem)
{
    enum { MOST_GROWTH = 150 };
    double growth = 1;
    for (int axis = 0; axis < problem->ndim && problem->order != WEFFT_CYCLIC; axis++) {
        const int64_t n = side_length(problem, WEFFT_INPUT, axis);
        const int64_t halo = one_in(6) ? draw(0, n < 20 ? 2 * n + 1 : 20) : draw(0, 2);
        const double factor = (double)(n + 2 * halo) / (double)n;
        problem->wall[axis] = one_in(3);
        problem->halo[axis] = growth * factor < MOST_GROWTH ? halo : 0;
        if (problem->halo[axis]) growth *= factor;
    }
}

/* Bricks need the natural order in 1D. With `low_memory` they may not have gaps. */
static void draw_boxes(struct drawn *drawn)
{
    wefft_problem *problem = &drawn->problem;
    const bool bricks = toss() && (problem->ndim > 1 || problem->order == WEFFT_NATURAL);
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        wefft_box *box = &drawn->boxes[side];
        if (bricks)
            *box = draw_brick(problem, side);
        else
            REQUIRE_OK(wefft_problem_box(problem, ranks, rank, side, box));
        if (!problem->low_memory && (!bricks || toss())) draw_strides(problem, box);
    }
    problem->input_box = one_in(4) ? NULL : &drawn->boxes[WEFFT_INPUT];
    problem->output_box = one_in(4) ? NULL : &drawn->boxes[WEFFT_OUTPUT];
}

/* Each set of callbacks takes a build of the CPU's kernel, so only the long run draws subsets. */
static void draw_callbacks(wefft_problem *problem)
{
    add_scaling_callbacks(problem);
    const int64_t dropped = draw(0, 14), cells = draw(0, 2);
    if (setting("TEST_EFFORT", 1) > 1) {
        const char **names[] = {&problem->forward_load, &problem->forward_store,
                                &problem->backward_load, &problem->backward_store};
        for (int i = 0; i < COUNT(names); i++)
            if (dropped >> i & 1) *names[i] = NULL;
        problem->callback_local_bytes = 12 * (size_t)cells;
    }
    const size_t real = problem->precision == WEFFT_F32 ? sizeof(float) : sizeof(double);
    if (problem->forward_load && problem->backward_store && toss() &&
        problem->input_format != WEFFT_PLANAR && side_is_real(problem, WEFFT_INPUT))
        problem->input_value_bytes = real;
}

void draw_any_problem(int64_t elements, bool with_axes, struct drawn *drawn)
{
    wefft_problem *problem = &drawn->problem;
    *problem = (wefft_problem){
        .kind = (wefft_kind)draw(WEFFT_C2C, with_axes ? WEFFT_R2R : WEFFT_TRANSPOSE)};
    problem->low_memory = one_in(3);
    draw_shape(elements, problem);
    if (with_axes) draw_axes(problem);
    draw_options(problem);
    problem->in_place |= problem->low_memory;
    problem->twiddle = problem->kind == WEFFT_TRANSPOSE && toss();
    if (problem->precision == WEFFT_F32 && one_in(8)) problem->forward_scale = -3e41;
    if (problem->precision == WEFFT_F32 && one_in(8)) problem->backward_scale = 3e-43;
    if (toss()) draw_formats(problem);
    if (one_in(4)) draw_halo(problem);
    if (toss()) draw_boxes(drawn);
    if (one_in(4)) draw_callbacks(problem);
    problem->adjoint = one_in(3) && !problem->callback_source;
}

/* ---- Limits ---- */

static wefft_status memory_of(const wefft_problem *problem, const wefft_pointwise *pointwise,
                              wefft_memory *memory)
{
    return pointwise ? wefft_operator_memory(context, problem, pointwise, memory)
                     : wefft_problem_memory(context, problem, memory);
}

int64_t least_limit(wefft_problem problem, const wefft_pointwise *pointwise)
{
    static const char words[] = "the least that would do is ";
    wefft_memory memory;
    problem.workspace_limit = 1;
    const wefft_status status = memory_of(&problem, pointwise, &memory);
    const char *least = status == WEFFT_UNSUPPORTED ? strstr(wefft_error_message(), words) : NULL;
    require(status == WEFFT_OK || least, "%s", wefft_error_message());
    return least ? strtoll(least + strlen(words), NULL, 10) : 1;
}

bool draw_limit(wefft_problem *problem, const wefft_pointwise *pointwise)
{
    wefft_memory memory;
    const int64_t least = least_limit(*problem, pointwise);
    REQUIRE_OK(memory_of(problem, pointwise, &memory));
    int64_t most = (int64_t)memory.workspace_bytes;
    MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    problem->workspace_limit = least + (most > least ? (most - least) * draw(0, 7) / 8 : 0);
    REQUIRE_OK(memory_of(problem, pointwise, &memory));
    REQUIRE((int64_t)memory.workspace_bytes <= problem->workspace_limit);
    return problem->workspace_limit < most;
}
