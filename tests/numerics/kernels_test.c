/* Every kernel once, on little data: for Oclgrind, which checks each access and is slow. */
#include "fault.h"
#include "low_memory.h"
#include "operators.h"
#include "samples.h"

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
static const int64_t lengths[] = {11L * 13, 14L * 15, 512, 4096, 17L * 19};

START_TEST(longer_lines)
{
    const wefft_problem problem = {
        .ndim = 1, .n = {lengths[_i]}, .precision = (wefft_precision)(_i % 2)};
    verify(&problem);
}
END_TEST

/* Rows that take several passes, so that a mode and its partner lie in different tiles. */
START_TEST(long_real_rows)
{
    const wefft_problem problem = {
        .kind = WEFFT_R2C, .ndim = 2, .n = {2, 2400}, .modes = {0, _i ? 1600 : 0}};
    verify(&problem);
}
END_TEST

/* Squares with edge tiles and with deep ones, a line swap with a cut cycle, and panels with a tail.
 */
static const int64_t matrices[][3] = {{21, 21, 1}, {9, 9, 3}, {5, 135, 1}, {31, 13, 1}};

START_TEST(steps_in_place)
{
    const wefft_problem problem = {.kind = WEFFT_TRANSPOSE,
                                   .ndim = 2,
                                   .n = {matrices[_i][0], matrices[_i][1]},
                                   .tuple = matrices[_i][2],
                                   .precision = (wefft_precision)(_i % 2),
                                   .twiddle = _i != 1,
                                   .in_place = true,
                                   .low_memory = true};
    limit_scratch(2048);
    verify(&problem);
}
END_TEST

/* Middles with pairs and two stages, with three stages, and with none. */
static const wefft_problem round_trips[] = {
    {.kind = WEFFT_R2C, .ndim = 2, .n = {3, 24}, .modes = {0, 16}},
    {.ndim = 1, .n = {270}, .precision = WEFFT_F32},
    {.ndim = 1, .n = {21}, .axis = {WEFFT_AXIS_SKIP}}};

START_TEST(operators)
{
    wefft_problem problem = round_trips[_i];
    wefft_pointwise pointwise = {WEFFT_INPUT, 2 - _i % 2, 1 + _i % 2, .sums = 1};
    limit_scratch(1);
    add_test_function(&problem, &pointwise, _i == 0);
    verify_operator(&problem, &pointwise);
}
END_TEST

/* A pass overwrites even and odd rows with their modes, and the other way round. */
START_TEST(real_rows_in_place)
{
    const wefft_problem problem = {.kind = WEFFT_R2C,
                                   .ndim = 2,
                                   .n = {9L * ranks, 44 + _i},
                                   .in_place = true,
                                   .low_memory = true};
    verify_in(&problem, IN_BUFFERS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, real_rows_in_place, 0, 2);
    if (ranks == 1) tcase_add_loop_test(tests, longer_lines, 0, COUNT(lengths));
    if (ranks == 1) tcase_add_loop_test(tests, long_real_rows, 0, 2);
    tcase_add_loop_test(tests, each_sample, 0, sample_count());
    tcase_add_loop_test(tests, steps_in_place, ranks == 1 ? 0 : 3, COUNT(matrices));
    tcase_add_loop_test(tests, operators, 0, ranks == 1 ? COUNT(round_trips) : 1);
}
