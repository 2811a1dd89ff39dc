/* Passes that do the work of two. With the small limits of its variant, small arrays have them. */
#include <string.h>

#include "trial.h"

static const struct {
    wefft_problem problem;
    const char *step;
} cases[] = {
    {{.ndim = 2, .n = {60, 1024}, .in_place = true}, "fft 32x3"},
    {{.ndim = 1, .n = {4099}, .batch = 2}, "twiddle + convolve"},
    {{.ndim = 2, .n = {200, 2400}, .precision = WEFFT_F32}, "fft 12x4"},
    {{.ndim = 1, .n = {67}, .kind = WEFFT_R2R, .r2r = {WEFFT_DST4}, .tuple = 3},
     "chirp + convolve"},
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

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_fused_pass_is_planned_and_right, 0, COUNT(cases));
}
