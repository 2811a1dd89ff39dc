/* Operators, against separate transforms of the reference. */
#include "low_memory.h"
#include "operators.h"

/* With little scratch, even small fields go one after the other. */
START_TEST(random_operators)
{
    limit_scratch(_i);
    for (int64_t i = 0; i < 100 * setting("TEST_EFFORT", 1); i++) {
        struct drawn drawn;
        draw_any_operator(3000, &drawn);
        verify_operator(&drawn.problem, &drawn.pointwise);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_operators, 0, 2);
}
