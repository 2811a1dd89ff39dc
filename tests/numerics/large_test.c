/* The error bounds hold at 2^24 points, where pieces are also many chunks long. */
#include "trial.h"

static void verify_large(wefft_problem problem, wefft_direction direction)
{
    struct trial trial = {MPI_COMM_WORLD, context, &problem, NULL, IN_BUFFERS};
    REQUIRE_OK(wefft_plan_create(context, &problem, &trial.plan));
    const double error = trial_run(&trial, direction);
    if (rank == 0)
        printf("%d axes, order %d, precision %d: error %.2e\n", problem.ndim, problem.order,
               problem.precision, error);
    wefft_plan_destroy(trial.plan);
}

START_TEST(one_axis)
{
    verify_large((wefft_problem){.ndim = 1, .n = {1 << 24}, .precision = (wefft_precision)_i},
                 _i ? WEFFT_BACKWARD : WEFFT_FORWARD);
}
END_TEST

START_TEST(each_order_in_place)
{
    const wefft_problem problem = {.precision = (wefft_precision)_i, .in_place = true};
    wefft_problem line = problem, plane = problem;
    line.ndim = 1;
    line.n[0] = 1 << 24;
    plane.ndim = 2;
    plane.n[0] = plane.n[1] = 4096;
    for (wefft_order order = WEFFT_NATURAL; order <= WEFFT_CYCLIC; order++) {
        line.order = plane.order = order;
        if (order != WEFFT_CYCLIC) verify_large(plane, order ? WEFFT_FORWARD : WEFFT_BACKWARD);
        if (order != WEFFT_CYCLIC || line.n[0] % ranks == 0)
            verify_large(line, order ? WEFFT_BACKWARD : WEFFT_FORWARD);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, one_axis, WEFFT_F64, WEFFT_F32 + 1);
    if (setting("TEST_EFFORT", 1) > 1)
        tcase_add_loop_test(tests, each_order_in_place, WEFFT_F64, WEFFT_F32 + 1);
}
