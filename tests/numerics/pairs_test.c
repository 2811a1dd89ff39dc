/* Two passes in one launch, on a device that allows it. With a short lag, small arrays have them.
 */
#include <stdlib.h>

#include "features_seen.h"
#include "operators.h"

static const char *const tunings[] = {
    "gpu,local_bytes=32768,tile_bytes=4096,lag_bytes=4096", "gpu,lag_bytes=1024,room_bytes=1",
    "gpu,local_bytes=16384,tile_bytes=4096,lag_bytes=1024,parts=2"};

/* Blocks that are planes; ragged strips; a ring whose rows it pads; a ring of strips; and the
 * rows and columns of real planes with no workspace at all. */
static const wefft_problem sorts[] = {
    {.ndim = 3, .n = {6, 60, 72}, .in_place = true},
    {.ndim = 2, .n = {1024, 21}, .axis = {0, WEFFT_AXIS_SKIP}},
    {.ndim = 3, .n = {16, 10, 80}, .kind = WEFFT_R2C, .modes = {0, 7}},
    {.ndim = 2, .n = {1200, 70}, .kind = WEFFT_R2R, .r2r = {WEFFT_DST2, WEFFT_DCT4}},
    {.ndim = 3, .n = {6, 60, 126}, .kind = WEFFT_R2C, .in_place = true, .low_memory = true},
};

/* On several ranks: planes that go to the peers; ragged strips, in uneven pieces; real planes; and
 * both digits of long rows. */
static const wefft_problem scatters[] = {
    {.ndim = 3, .n = {12, 60, 72}, .order = WEFFT_TRANSPOSED},
    {.ndim = 3, .n = {5, 2401, 21}, .axis = {[2] = WEFFT_AXIS_SKIP}, .in_place = true},
    {.ndim = 3,
     .n = {18, 60, 126},
     .kind = WEFFT_R2C,
     .order = WEFFT_TRANSPOSED,
     .single_wire = true},
    {.ndim = 2, .n = {24, 18000}, .order = WEFFT_TRANSPOSED},
};

/* A pair takes its two sets of counters in turn, so the third run finds out if they are cleared. */
START_TEST(each_sort_runs_again_and_again)
{
    retune(tunings[0]);
    struct trial trial = {MPI_COMM_WORLD, context, ranks == 1 ? &sorts[_i] : &scatters[_i], NULL,
                          IN_BUFFERS};
    REQUIRE(
        (ranks == 1 ? features_have_a_pair : features_have_a_paired_scatter)(trial.problem, NULL));
    REQUIRE_OK(wefft_plan_create(context, trial.problem, &trial.plan));
    for (int run = 0; run < 3; run++)
        trial_run(&trial, WEFFT_FORWARD);
    trial_run(&trial, WEFFT_BACKWARD);
    wefft_plan_destroy(trial.plan);
}
END_TEST

/* The last two need several ranks. One of them splits the boxes, so that exchanges overlap. */
static const struct {
    int tuning;
    bool is_operator;
    bool (*qualifies)(const wefft_problem *problem, const wefft_pointwise *pointwise);
} samples[] = {
    {0, false, features_have_a_pair},
    {1, false, features_have_a_pair},
    {1, true, features_have_a_pair},
    {0, false, features_have_a_paired_scatter},
    {2, false, features_have_a_paired_scatter},
};

START_TEST(any_problem_that_has_one)
{
    const bool is_operator = samples[_i].is_operator;
    int64_t left = (is_operator ? 2 : 3) * setting("TEST_EFFORT", 1);
    retune(tunings[samples[_i].tuning]);
    unsetenv("TEST_ONE_IN");
    for (int64_t draws = 1000 * left; draws > 0 && left > 0; draws--) {
        struct drawn drawn;
        if (is_operator)
            draw_any_operator(6000, &drawn);
        else
            draw_any_problem(30000, toss(), &drawn);
        if (!samples[_i].qualifies(&drawn.problem, is_operator ? &drawn.pointwise : NULL)) continue;
        if (is_operator)
            verify_operator(&drawn.problem, &drawn.pointwise);
        else
            verify(&drawn.problem);
        left--;
    }
    require(left == 0, "too few problems had a pair");
}
END_TEST

/* On a GPU, cyclic order gives each rank many columns, and needs no pass of P-point transforms. */
START_TEST(cyclic_order_with_long_rows)
{
    wefft_problem problem = {.ndim = 1, .n = {15360L * ranks * ranks}, .order = WEFFT_CYCLIC};
    retune(tunings[0]);
    unsetenv("TEST_ONE_IN");
    problem.in_place = _i == 1;
    problem.batch = 1 + _i;
    verify(&problem);
}
END_TEST

/* One launch goes from `src` to the peers' `dst`. If only `src` is unaligned, the pieces go to a
 * bounce buffer, of which the wait must know too. Each run draws its offsets anew. */
START_TEST(a_paired_scatter_from_an_unaligned_array)
{
    const wefft_problem problem = {.kind = WEFFT_R2C,
                                   .ndim = 3,
                                   .n = {18, 60, 126},
                                   .axis = {WEFFT_AXIS_SKIP},
                                   .order = WEFFT_TRANSPOSED};
    retune(tunings[0]);
    struct trial trial = {MPI_COMM_WORLD, context, &problem, NULL, AT_ODD_OFFSETS};
    REQUIRE(features_have_a_paired_scatter(&problem, NULL));
    REQUIRE_OK(wefft_plan_create(context, &problem, &trial.plan));
    for (int run = 0; run < 12; run++)
        trial_run(&trial, WEFFT_FORWARD);
    wefft_plan_destroy(trial.plan);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_sort_runs_again_and_again, 0,
                        ranks == 1 ? COUNT(sorts) : COUNT(scatters));
    if (ranks > 1) tcase_add_test(tests, a_paired_scatter_from_an_unaligned_array);
    if (ranks > 1) tcase_add_loop_test(tests, cyclic_order_with_long_rows, 0, 2);
    tcase_add_loop_test(tests, any_problem_that_has_one, 0, COUNT(samples) - (ranks == 1 ? 2 : 0));
}
