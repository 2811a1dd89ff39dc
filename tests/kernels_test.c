/* Every kernel once, on little data: for Oclgrind, which checks each access and is slow. */
#include "samples.h"
#include "trial.h"

START_TEST(each_sample)
{
    const wefft_problem problem = sample(_i);
    verify(&problem);
}
END_TEST

/* Several stages on chip, and then more than a small local memory holds. */
static const int64_t lengths[] = {11L * 13, 14L * 15, 512, 4096};

START_TEST(longer_lines)
{
    const wefft_problem problem = {
        .ndim = 1, .n = {lengths[_i]}, .precision = (wefft_precision)(_i % 2)};
    verify(&problem);
}
END_TEST

void add_tests(TCase *tests)
{
    if (ranks == 1) tcase_add_loop_test(tests, longer_lines, 0, COUNT(lengths));
    tcase_add_loop_test(tests, each_sample, 0, sample_count());
}
