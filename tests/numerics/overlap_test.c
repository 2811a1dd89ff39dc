/* Plans in parts, whose exchanges overlap their passes; and the profile, which shows that. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "operators.h"

static void split_into(int parts)
{
    char setting[16];
    snprintf(setting, sizeof setting, "parts=%d", parts);
    retune(setting);
}

/* Only a split plan has a step of this name. */
static bool is_split(const wefft_problem *problem, const wefft_pointwise *pointwise)
{
    wefft_plan *plan = NULL;
    bool found = false;
    REQUIRE_OK(pointwise ? wefft_operator_create(context, problem, pointwise, &plan)
                         : wefft_plan_create(context, problem, &plan));
    for (size_t i = 0; i < wefft_plan_step_count(plan, WEFFT_FORWARD); i++)
        found |= strcmp(wefft_plan_step_name(plan, WEFFT_FORWARD, i), "wait") == 0;
    wefft_plan_destroy(plan);
    return found;
}

START_TEST(each_kind_of_problem_is_split)
{
    const int pencils = ranks % 2 == 0 ? 2 : 1;
    const wefft_problem problems[] = {
        {.ndim = 3, .n = {24, 20, 6}, .order = WEFFT_TRANSPOSED},
        {.ndim = 3, .n = {9, 10, 4}, .batch = 16, .in_place = true},
        {.ndim = 3, .n = {20, 18, 22}, .kind = WEFFT_R2C, .grid = {0, pencils}},
        {.ndim = 2, .n = {70, 48}, .order = WEFFT_TRANSPOSED, .in_place = true},
        {.ndim = 1, .n = {4096}, .order = WEFFT_TRANSPOSED},
        {.ndim = 1, .n = {3000}, .kind = WEFFT_R2C},
        {.ndim = 1, .n = {1009}},
        {.ndim = 1, .n = {16L * ranks * ranks}, .batch = 16, .order = WEFFT_CYCLIC},
        {.ndim = 2, .n = {50, 33}, .kind = WEFFT_TRANSPOSE, .twiddle = true},
    };
    split_into(_i ? 16 : 2);
    for (int i = 0; i < COUNT(problems); i++) {
        if (!sampled(&problems[i])) continue;
        require(is_split(&problems[i], NULL), "problem %d is not split", i);
        verify_in(&problems[i], IN_BUFFERS);
    }
}
END_TEST

START_TEST(any_problem_in_any_number_of_parts)
{
    split_into((int)draw(2, 16));
    for (int64_t i = 0; i < 8 * setting("TEST_EFFORT", 1); i++) {
        struct drawn drawn;
        draw_any_problem(6000, toss(), &drawn);
        if (i % 4 == 3) draw_limit(&drawn.problem, NULL);
        verify(&drawn.problem);
        draw_any_operator(3000, &drawn);
        if (i % 4 == 1) draw_limit(&drawn.problem, &drawn.pointwise);
        verify_operator(&drawn.problem, &drawn.pointwise);
    }
}
END_TEST

/* ---- An operator whose function is slow on one rank ---- */

static const wefft_problem cube = {
    .kind = WEFFT_R2C, .ndim = 3, .n = {24, 24, 16}, .order = WEFFT_TRANSPOSED};

/* Its loop leaves `one` as it is. */
static const wefft_pointwise product = {
    WEFFT_INPUT,
    2,
    1,
    "void product(const wefft_access *at, const wefft_real *in, wefft_real *out) {\n"
    "    wefft_real one = 1 + in[0] * at->values[1];\n"
    "    for (int i = 0; i < (int)at->values[0]; i++) one = one * at->values[2] + at->values[2];\n"
    "    out[0] = one * in[0] * in[1];\n"
    "    wefft_report_sum(at, 0, out[0]);\n"
    "}\n",
    "product",
    .sums = 1};

struct outcome {
    double *values, sum;
    size_t bytes;
};

static struct outcome run_product(wefft_plan *plan, int slow_rank, int turns)
{
    wefft_box in, out;
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &in));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_OUTPUT, &out));
    double *input = allocate(in.bytes);
    struct outcome outcome = {allocate(out.bytes), 0, out.bytes};
    for (size_t i = 0; i < in.bytes / sizeof *input; i++)
        input[i] = (double)(scramble(i * (size_t)ranks + (size_t)rank) % 1000) / 999;
    const wefft_execution execution = {WEFFT_FORWARD,
                                       .values = {rank == slow_rank ? turns : 0, 0, 0.5},
                                       .src_host = input, .dst_host = outcome.values};
    REQUIRE_OK(execute_with(plan, execution));
    REQUIRE_OK(wefft_operator_results(plan, &outcome.sum, NULL));
    free(input);
    return outcome;
}

START_TEST(the_bits_do_not_depend_on_which_rank_is_slow)
{
    wefft_plan *plan = NULL;
    split_into(4);
    REQUIRE(is_split(&cube, &product));
    REQUIRE_OK(wefft_operator_create(context, &cube, &product, &plan));
    const struct outcome first = run_product(plan, -1, 0);
    REQUIRE(first.sum != 0);
    for (int turn = 0; turn < 4 * ranks; turn++) {
        const struct outcome next = run_product(plan, turn % ranks, 500 * turn);
        REQUIRE(next.sum == first.sum && memcmp(next.values, first.values, first.bytes) == 0);
        free(next.values);
    }
    free(first.values);
    wefft_plan_destroy(plan);
}
END_TEST

/* Asking on one rank is enough. */
START_TEST(the_profile_counts_time_and_bytes)
{
    wefft_context *profiled = NULL;
    wefft_plan *plan = NULL;
    wefft_profile own, least, most;
    REQUIRE_OK(wefft_operator_create(context, &cube, &product, &plan));
    REQUIRE_FAILURE(wefft_plan_profile(plan, &own, NULL, NULL), WEFFT_INVALID, "WEFFT_PROFILE=1");
    wefft_plan_destroy(plan);

    if (is_culprit()) setenv("WEFFT_PROFILE", "1", 1);
    const wefft_status status = open_context(MPI_COMM_WORLD, NULL, &profiled);
    unsetenv("WEFFT_PROFILE");
    REQUIRE_OK(status);
    REQUIRE_OK(wefft_operator_create(profiled, &cube, &product, &plan));
    const double start = MPI_Wtime();
    for (int i = 0; i < 2; i++)
        free(run_product(plan, 0, 1000).values);
    const double seconds = MPI_Wtime() - start;
    REQUIRE_OK(wefft_plan_profile(plan, &own, &least, &most));

    /* Three fields cross in each execution, and a rank keeps its own block of each. */
    const int64_t block = 24 / ranks, field = block * (24 - block) * 9 * 16;
    REQUIRE(own.executions == 2 && own.seconds <= seconds && own.pass_seconds > 0);
    REQUIRE(own.wait_seconds >= 0 && own.transfer_seconds <= own.seconds);
    REQUIRE(fabs(own.pass_seconds + own.wait_seconds - own.seconds) < 1e-9);
    REQUIRE(24 % ranks != 0 || own.bytes_sent == field * 2 * 3);
    double extremes[2] = {own.pass_seconds, -own.pass_seconds};
    MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    REQUIRE(most.pass_seconds == extremes[0] && least.pass_seconds == -extremes[1]);
    wefft_context_destroy(profiled);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_kind_of_problem_is_split, 0, 2);
    tcase_add_loop_test(tests, any_problem_in_any_number_of_parts, 0, 2);
    tcase_add_test(tests, the_bits_do_not_depend_on_which_rank_is_slow);
    tcase_add_test(tests, the_profile_counts_time_and_bytes);
}
