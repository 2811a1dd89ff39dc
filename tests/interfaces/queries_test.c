/* What a solver can ask about each kind of box: other ranks' shares, memory, and wefft_cl.h. */
#include <stdlib.h>
#include <string.h>

#include "trial.h"

enum { BRICKS = 13, STRIDES, KINDS };

/* The problem keeps pointers into `own`. */
static wefft_problem problem_number(int number, wefft_box own[2])
{
    const int across = ranks % 2 ? ranks : 2;
    const wefft_problem problems[KINDS] = {
        {.ndim = 1, .n = {360}, .order = WEFFT_TRANSPOSED, .batch = 2},
        {.ndim = 1, .n = {149}, .order = WEFFT_TRANSPOSED},
        {.ndim = 1, .n = {6L * ranks * ranks}, .order = WEFFT_CYCLIC},
        {.ndim = 1, .n = {45}, .kind = WEFFT_R2C, .in_place = true},
        {.ndim = 2, .n = {6, 10}, .kind = WEFFT_R2C, .in_place = true, .tuple = 3},
        {.ndim = 3,
         .n = {6, 5, 4},
         .kind = WEFFT_R2C,
         .order = WEFFT_TRANSPOSED,
         .grid = {ranks / across, across}},
        {.ndim = 2, .n = {1, 7}, .kind = WEFFT_R2R, .batch = 2, .outer_batch = {3, 1, 2}},
        {.ndim = 8, .n = {3, 2, 1, 2, 2, 1, 2, 3}, .order = WEFFT_TRANSPOSED},
        {.ndim = 2, .n = {9, 5}, .kind = WEFFT_TRANSPOSE, .output_format = WEFFT_PLANAR},
        {.ndim = 1, .n = {360}, .modes = {101}, .points = {200}, .order = WEFFT_TRANSPOSED},
        {.ndim = 3, .n = {12, 9, 8}, .kind = WEFFT_R2C, .modes = {8, 5, 6}, .points = {9, 0, 3}},
        {.ndim = 3,
         .n = {6, 8, 5},
         .kind = WEFFT_R2C,
         .order = WEFFT_TRANSPOSED,
         .axis = {WEFFT_AXIS_R2R, 0, WEFFT_AXIS_SKIP}},
        {.ndim = 3, .n = {6, 5, 4}, .kind = WEFFT_R2C, .halo = {1, 0, 2}, .tuple = 2, .batch = 2},
        [BRICKS] = {.ndim = 3, .n = {6, 5, 4}, .batch = 2, .outer_batch = {2}, .tuple = 2},
        [STRIDES] = {.ndim = 1, .n = {360}, .order = WEFFT_TRANSPOSED, .batch = 3}};
    wefft_problem problem = problems[number];
    if (number < BRICKS) return problem;
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        if (number == BRICKS)
            own[side] = draw_brick(&problem, side);
        else
            REQUIRE_OK(wefft_problem_box(&problem, ranks, rank, side, &own[side]));
        draw_strides(&problem, &own[side]);
    }
    problem.input_box = &own[WEFFT_INPUT];
    problem.output_box = &own[WEFFT_OUTPUT];
    return problem;
}

static bool same_box(const wefft_box *a, const wefft_box *b)
{
    const size_t first = offsetof(wefft_box, start);
    return a->ndim == b->ndim &&
           memcmp((const char *)a + first, (const char *)b + first, sizeof *a - first) == 0;
}

static void check_other_ranks(const wefft_problem *problem, const wefft_plan *plan, wefft_side side)
{
    for (int owner = 0; owner < ranks; owner++) {
        wefft_box owners, told, on_paper;
        REQUIRE_OK(wefft_plan_box(plan, side, &owners));
        MPI_Bcast(&owners, sizeof owners, MPI_BYTE, owner, MPI_COMM_WORLD);
        REQUIRE_OK(wefft_plan_box_of(plan, owner, side, &told));
        REQUIRE_OK(wefft_problem_box(problem, ranks, owner, side, &on_paper));
        REQUIRE(same_box(&told, &owners));
        REQUIRE(problem->input_box || same_box(&on_paper, &owners));
    }
}

static void check_memory(const wefft_problem *problem, const wefft_plan *plan)
{
    wefft_memory memory;
    wefft_box input, output;
    REQUIRE_OK(wefft_problem_memory(context, problem, &memory));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &input));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_OUTPUT, &output));
    REQUIRE(memory.input_bytes == input.bytes && memory.output_bytes == output.bytes);
    REQUIRE(memory.workspace_bytes == wefft_plan_workspace_bytes(plan));
}

/* As wefft_cl.h declares it for the device. */
struct point {
    int64_t offset, index[WEFFT_MAX_DIMS], wavenumber[WEFFT_MAX_DIMS], batch;
};

/* The caller frees the points. */
static struct point *locate_on_device(const wefft_kernel_box *box)
{
    const char *text =
        on_cuda ? "extern \"C\" __global__ void locate(wefft_kernel_box box, wefft_point *points)"
                  "{ const long i = blockIdx.x * blockDim.x + threadIdx.x; points[i] = "
                  "wefft_locate(&box, i); }"
                : "kernel void locate(wefft_kernel_box box, global wefft_point *points)"
                  "{ points[get_global_id(0)] = wefft_locate(&box, get_global_id(0)); }";
    const size_t items = (size_t)box->items + 1; /* one too many, as launches often have */
    struct point *points = allocate(items * sizeof *points);
    cl_mem buffer = buffer_with(context, points, items * sizeof *points);
    const struct argument arguments[] = {ARGUMENT(*box), MEMORY_ARGUMENT(buffer)};
    run_kernel(context, wefft_opencl_header(), text, "locate", arguments, COUNT(arguments),
               (int64_t)items);
    read_buffer(context, buffer, points, items * sizeof *points);
    free_buffer(buffer);
    return points;
}

struct survey {
    const wefft_problem *problem;
    wefft_side side;
    const struct point *points;
    int64_t items, found;
};

/* Counts the element if some item has it, with all of its indices right. */
static void find_point(void *state, int64_t number, int64_t place)
{
    struct survey *survey = state;
    const wefft_problem *problem = survey->problem;
    const int64_t tuple = at_least_1(problem->tuple);
    struct point wanted = {.offset = place / tuple, .batch = number / tuple};
    if (number % tuple != 0) return;
    for (int axis = problem->ndim - 1; axis >= 0; axis--) {
        const int64_t length = side_length(problem, survey->side, axis),
                      n = side_period(problem, survey->side, axis);
        const int64_t index = wanted.index[axis] = wanted.batch % length;
        wanted.wavenumber[axis] = index <= n / 2 ? index : index - n;
        wanted.batch /= length;
    }
    int64_t matches = 0;
    for (int64_t item = 0; item < survey->items; item++)
        matches += memcmp(&survey->points[item], &wanted, sizeof wanted) == 0;
    survey->found += matches == 1 ? 1 : survey->items + 1;
}

static void check_kernel_box(const wefft_problem *problem, const wefft_plan *plan, wefft_side side)
{
    wefft_box box;
    wefft_kernel_box kernel_box;
    REQUIRE_OK(wefft_plan_box(plan, side, &box));
    REQUIRE_OK(wefft_plan_kernel_box(plan, side, &kernel_box));
    struct point *points = locate_on_device(&kernel_box);
    struct survey survey = {problem, side, points, kernel_box.items, 0};
    box_walk(problem, side, &box, find_point, &survey);
    bool ascending = true;
    for (int64_t item = 1; item < survey.items; item++)
        ascending = ascending && points[item].offset > points[item - 1].offset;
    free(points);
    REQUIRE(survey.found == survey.items);
    REQUIRE(ascending);
}

START_TEST(answers_agree_with_the_owners_box)
{
    wefft_box own[2];
    const wefft_problem problem = problem_number(_i, own);
    wefft_plan *plan = NULL;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    check_memory(&problem, plan);
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        check_other_ranks(&problem, plan, side);
        check_kernel_box(&problem, plan, side);
    }
    wefft_plan_destroy(plan);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, answers_agree_with_the_owners_box, 0, KINDS);
}
