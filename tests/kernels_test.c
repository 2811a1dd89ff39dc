/* Every kernel once, on little data: for Oclgrind, which checks each access and is slow. */
#include "fault.h"
#include "samples.h"
#include "trial.h"

/* Oclgrind claims to be every type of device. As a CPU it gets the direct route, whose probes are
 * kernels too, and no rings, which its race detector would scan after each launch. */
__attribute__((constructor)) static void pretend_to_be_a_cpu(void)
{
    static const cl_device_type cpu = CL_DEVICE_TYPE_CPU;
    fault_pretend(CL_DEVICE_TYPE, &cpu, sizeof cpu);
}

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
