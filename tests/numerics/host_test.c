/* Host arrays that are large enough for several chunks, threads and slices. */
#include "trial.h"

/* Between them, the first pass is sliced in planes, in rows and in columns, and is also the last.
 */
static const wefft_problem problems[] = {
    {.ndim = 1, .n = {1 << 20}},
    {.ndim = 1, .n = {1000}, .batch = 301, .in_place = true},
    {.ndim = 2, .n = {700, 900}, .precision = WEFFT_F32, .output_format = WEFFT_PLANAR},
    {.ndim = 3, .n = {50, 66, 128}, .kind = WEFFT_R2C, .in_place = true},
    {.ndim = 2, .n = {576, 640}, .kind = WEFFT_TRANSPOSE},
};

START_TEST(large_arrays_are_lent_or_copied)
{
    struct trial trial = {MPI_COMM_WORLD, context, &problems[_i], NULL, ON_HOST};
    REQUIRE_OK(wefft_plan_create(context, trial.problem, &trial.plan));
    trial_run(&trial, WEFFT_FORWARD);
    trial.memory = ASKEW_ON_HOST;
    trial_run(&trial, WEFFT_FORWARD);
    trial_run(&trial, WEFFT_BACKWARD);
    wefft_plan_destroy(trial.plan);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, large_arrays_are_lent_or_copied, 0,
                        sizeof problems / sizeof *problems);
}
