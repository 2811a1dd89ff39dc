/* Passes that do the work of two. With the small limits of its variant, small arrays have them. */
#include <string.h>

#include "features_seen.h"
#include "kernels/abi/nest.h"
#include "trial.h"

static const struct {
    wefft_problem problem;
    const char *step;
} cases[] = {
    {{.ndim = 2, .n = {200, 2400}, .in_place = true}, "fft 32x4"},
    {{.ndim = 1, .n = {4099}, .batch = 2}, "twiddle + convolve"},
    {{.ndim = 2, .n = {200, 4800}, .precision = WEFFT_F32}, "fft 40x4"},
    {{.ndim = 1, .n = {67}, .kind = WEFFT_R2R, .r2r = {WEFFT_DST4}, .tuple = 3},
     "chirp + convolve"},
    {{.ndim = 3, .n = {6, 4, 10}, .batch = 3, .precision = WEFFT_F32}, "fft 6x4x10"},
    {{.ndim = 2, .n = {12, 15}, .batch = 5, .in_place = true}, "fft 12x15"},
    {{.ndim = 1, .n = {37L * 24}}, "twiddle + fft 37"},
};

START_TEST(a_fused_pass_is_planned_and_right)
{
    struct trial trial = {MPI_COMM_WORLD, context, &cases[_i].problem, NULL, IN_BUFFERS};
    bool found = false;
    REQUIRE_OK(wefft_plan_create(context, trial.problem, &trial.plan));
    for (size_t step = 0; step < wefft_plan_step_count(trial.plan, WEFFT_FORWARD); step++)
        found =
            found || strstr(wefft_plan_step_name(trial.plan, WEFFT_FORWARD, step), cases[_i].step);
    require(found, "no step is \"%s\"", cases[_i].step);
    trial_run(&trial, WEFFT_FORWARD);
    trial_run(&trial, WEFFT_BACKWARD);
    wefft_plan_destroy(trial.plan);
}
END_TEST

/* Along both axes, of which one is even and one odd; the last line of each section has no twin. */
START_TEST(two_for_one_of_each_kind)
{
    const wefft_r2r_kind kind = (wefft_r2r_kind)_i;
    const wefft_problem problem = {
        .kind = WEFFT_R2R, .ndim = 2, .n = {45, 18}, .r2r = {kind, kind}, .batch = 2};
    verify_in(&problem, IN_BUFFERS);
}
END_TEST

/* The members of a batch or a tuple may not share a line. With one stage and with several, along
 * memory and across it, and with each thing that a load or a store can bring. */
START_TEST(type_iv_in_half_the_length)
{
    static const wefft_problem problems[] = {
        {.n = {4}, .batch = 3, .r2r = {WEFFT_DST4}},
        {.n = {360}, .batch = 5, .r2r = {WEFFT_DCT4}, .in_place = true, .forward_scale = 0.5},
        {.n = {70}, .tuple = 9, .r2r = {WEFFT_DST4}, .precision = WEFFT_F32, .adjoint = true},
        {.n = {2048}, .batch = 2, .r2r = {WEFFT_DCT4}},
    };
    wefft_problem problem = problems[_i];
    problem.kind = WEFFT_R2R;
    problem.ndim = 1;
    if (_i == 0) add_scaling_callbacks(&problem);
    REQUIRE(features_have_body(&problem, BODY_TYPE_IV));
    verify_in(&problem, IN_BUFFERS);
}
END_TEST

/* The other kinds have much the same ops, but must not be taken for type IV. */
START_TEST(a_batch_of_each_kind)
{
    const wefft_problem problem = {
        .kind = WEFFT_R2R, .ndim = 1, .n = {12}, .r2r = {(wefft_r2r_kind)_i}, .batch = 3};
    verify_in(&problem, IN_BUFFERS);
}
END_TEST

/* A split, one that drops modes, and a permuted store with an odd number of butterflies, of one
 * line and of two. */
START_TEST(a_last_stage_in_another_order)
{
    static const wefft_problem problems[] = {
        {.kind = WEFFT_R2C, .ndim = 1, .n = {2048}, .batch = 3, .in_place = true},
        {.kind = WEFFT_R2C, .ndim = 1, .n = {2048}, .modes = {601}, .precision = WEFFT_F32},
        {.kind = WEFFT_R2R, .ndim = 1, .n = {315}, .r2r = {WEFFT_DST3}, .batch = 2},
        {.kind = WEFFT_R2R,
         .ndim = 2,
         .n = {9, 75},
         .r2r = {WEFFT_DCT3, WEFFT_DCT3},
         .points = {0, 50}},
    };
    REQUIRE(features_have_order(&problems[_i], _i < 2 ? ORDER_MIRRORED : ORDER_INTERLEAVED));
    verify_in(&problems[_i], IN_BUFFERS);
}
END_TEST

/* Two real columns are loaded as one complex column, even where they are not aligned as one. */
START_TEST(adjacent_real_lines)
{
    static const wefft_problem problems[] = {
        {.kind = WEFFT_R2R,
         .ndim = 2,
         .n = {30, 22},
         .r2r = {WEFFT_DST2, WEFFT_DCT2},
         .modes = {19}},
        {.kind = WEFFT_R2R,
         .ndim = 2,
         .n = {21, 18},
         .r2r = {WEFFT_DCT1, WEFFT_DST1},
         .precision = WEFFT_F32,
         .in_place = true},
    };
    REQUIRE(features_have_adjacent_lines(&problems[_i]));
    verify_in(&problems[_i], _i == 0 ? IN_BUFFERS : AT_ODD_OFFSETS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_fused_pass_is_planned_and_right, 0, COUNT(cases));
    tcase_add_loop_test(tests, two_for_one_of_each_kind, 0, WEFFT_DST4 + 1);
    tcase_add_loop_test(tests, type_iv_in_half_the_length, 0, 4);
    tcase_add_loop_test(tests, a_last_stage_in_another_order, 0, 4);
    tcase_add_loop_test(tests, adjacent_real_lines, 0, 2);
    tcase_add_loop_test(tests, a_batch_of_each_kind, WEFFT_DCT2, WEFFT_DST4 + 1);
}
