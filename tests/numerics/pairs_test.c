/* Two passes in one launch, on a device that allows it. With a short lag, small arrays have them.
 */
#include <stdlib.h>

#include "features_seen.h"
#include "operators.h"

static const char *const tunings[] = {"gpu,local_bytes=32768,tile_bytes=4096,lag_bytes=4096",
                                      "gpu,lag_bytes=1024,room_bytes=1"};

/* Blocks that are planes; ragged strips; a ring whose rows it pads; a ring of strips; and the
 * rows and columns of real planes with no workspace at all. */
static const wefft_problem sorts[] = {
    {.ndim = 3, .n = {6, 60, 72}, .in_place = true},
    {.ndim = 2, .n = {1024, 21}, .axis = {0, WEFFT_AXIS_SKIP}},
    {.ndim = 3, .n = {16, 10, 80}, .kind = WEFFT_R2C, .modes = {0, 7}},
    {.ndim = 2, .n = {1200, 70}, .kind = WEFFT_R2R, .r2r = {WEFFT_DST2, WEFFT_DCT4}},
    {.ndim = 3, .n = {6, 60, 126}, .kind = WEFFT_R2C, .in_place = true, .low_memory = true},
};

/* A pair takes its two sets of counters in turn, so the third run finds out if they are cleared. */
START_TEST(each_sort_runs_again_and_again)
{
    retune(tunings[0]);
    struct trial trial = {MPI_COMM_WORLD, context, &sorts[_i], NULL, IN_BUFFERS};
    REQUIRE(features_have_a_pair(trial.problem, NULL));
    REQUIRE_OK(wefft_plan_create(context, trial.problem, &trial.plan));
    for (int run = 0; run < 3; run++)
        trial_run(&trial, WEFFT_FORWARD);
    trial_run(&trial, WEFFT_BACKWARD);
    wefft_plan_destroy(trial.plan);
}
END_TEST

START_TEST(any_problem_that_has_one)
{
    const bool is_operator = _i == 2;
    int64_t left = (is_operator ? 2 : 3) * setting("TEST_EFFORT", 1);
    retune(tunings[_i > 0]);
    unsetenv("TEST_ONE_IN");
    for (int64_t draws = 1000 * left; draws > 0 && left > 0; draws--) {
        struct drawn drawn;
        if (is_operator)
            draw_any_operator(6000, &drawn);
        else
            draw_any_problem(30000, toss(), &drawn);
        if (!features_have_a_pair(&drawn.problem, is_operator ? &drawn.pointwise : NULL)) continue;
        if (is_operator)
            verify_operator(&drawn.problem, &drawn.pointwise);
        else
            verify(&drawn.problem);
        left--;
    }
    require(left == 0, "too few problems had a pair");
}
END_TEST

void add_tests(TCase *tests)
{
    if (ranks == 1) tcase_add_loop_test(tests, each_sort_runs_again_and_again, 0, COUNT(sorts));
    tcase_add_loop_test(tests, any_problem_that_has_one, 0, 3);
}
