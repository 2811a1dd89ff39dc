/* Random problems that combine all fields, each run with a random execution. */
#include "low_memory.h"
#include "problems.h"

/* The second turn has so little scratch that work in place takes the ways of a large problem. */
START_TEST(any_fields_together)
{
    limit_scratch(_i ? WAY_SCRATCH : 0);
    for (int64_t i = 0; i < 60 * setting("TEST_EFFORT", 1); i++) {
        struct drawn drawn;
        draw_any_problem(6000, i % 3 == 1, &drawn);
        if (i % 5 == 3) draw_limit(&drawn.problem, NULL);

        /* Measuring builds many kernels for a GPU. */
        drawn.problem.measure = i % 30 == 7 && setting("TEST_ONE_IN", 1) == 1;
        verify(&drawn.problem);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_fields_together, 0, 2);
}
