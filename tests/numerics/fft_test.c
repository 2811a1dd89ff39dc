/* Complex transforms against FFTW. */
#include "trial.h"

START_TEST(every_short_length)
{
    for (int64_t n = 1; n <= 64; n++)
        for (wefft_order order = WEFFT_NATURAL; order <= WEFFT_TRANSPOSED; order++)
            verify_varied((wefft_problem){.ndim = 1, .n = {n}, .order = order});
}
END_TEST

START_TEST(powers_of_each_radix)
{
    static const int64_t lengths[] = {512,  1024, 2048,  4096,  8192,  16384, 1 << 17, 729,
                                      6561, 625,  15625, 16807, 14641, 28561, 30030};
    for (int i = 0; i < COUNT(lengths); i++)
        verify_varied((wefft_problem){.ndim = 1, .n = {lengths[i]}, .order = draw_order()});
}
END_TEST

START_TEST(the_largest_radices)
{
    static const int64_t lengths[] = {17L * 17 * 17 * 17, 19L * 19 * 16, 23L * 23 * 23,
                                      29L * 29 * 6,       31L * 31 * 31, 17L * 19 * 23 * 29};
    for (int i = 0; i < COUNT(lengths); i++)
        verify_varied((wefft_problem){.ndim = 1, .n = {lengths[i]}, .order = draw_order()});
}
END_TEST

START_TEST(large_prime_factors)
{
    static const int64_t lengths[] = {149, 257, 4099, 2L * 8191, 65537, 17L * 19 * 37};
    for (int i = 0; i < COUNT(lengths); i++)
        verify_varied((wefft_problem){.ndim = 1, .n = {lengths[i]}, .order = draw_order()});
}
END_TEST

START_TEST(shapes_of_kinds_that_broke_other_libraries)
{
    static const wefft_problem problems[] = {
        {.ndim = 2, .n = {98, 1}},
        {.ndim = 3, .n = {2, 2, 3}, .kind = WEFFT_R2C},
        {.ndim = 3, .n = {6, 5, 4}},
        {.ndim = 2, .n = {4, 5}},
        {.ndim = 1, .n = {149}},
        {.ndim = 1, .n = {4096}, .tuple = 2},
        {.ndim = 1, .n = {16}, .kind = WEFFT_R2C},   /* every trial checks that src is preserved */
        {.ndim = 2, .n = {4, 4}, .kind = WEFFT_R2C}, /* and no trial's spectrum is Hermitian */
    };
    for (int i = 0; i < COUNT(problems); i++)
        verify(&problems[i]);
}
END_TEST

START_TEST(random_lengths)
{
    for (int64_t i = 0; i < 20 * setting("TEST_EFFORT", 1); i++)
        verify_varied((wefft_problem){
            .ndim = 1, .n = {draw_length(INT64_C(1) << draw(7, 17))}, .order = draw_order()});
}
END_TEST

START_TEST(cyclic_order)
{
    for (int64_t i = 0; i < 12 * setting("TEST_EFFORT", 1); i++) {
        const int64_t n = (int64_t)ranks * ranks * draw_length(INT64_C(1) << i % 14);
        verify_varied((wefft_problem){.ndim = 1, .n = {n}, .order = WEFFT_CYCLIC});
    }
}
END_TEST

START_TEST(awkward_planes)
{
    static const int64_t shapes[][2] = {{1, 1}, {98, 1},   {1, 98},   {4, 5},     {2, 2},
                                        {3, 7}, {4096, 2}, {2, 4096}, {12000, 3}, {256, 256}};
    for (int i = 0; i < COUNT(shapes); i++)
        for (wefft_order order = WEFFT_NATURAL; order <= WEFFT_TRANSPOSED; order++)
            verify_varied(
                (wefft_problem){.ndim = 2, .n = {shapes[i][0], shapes[i][1]}, .order = order});
}
END_TEST

START_TEST(random_planes)
{
    for (int64_t i = 0; i < 30 * setting("TEST_EFFORT", 1); i++) {
        const int64_t rows = draw_length(INT64_C(1) << draw(1, 13));
        verify_varied((wefft_problem){
            .ndim = 2, .n = {rows, draw_length(1 + 50000 / rows)}, .order = draw_order()});
    }
}
END_TEST

START_TEST(more_axes_on_any_grid)
{
    for (int64_t i = 0; i < 30 * setting("TEST_EFFORT", 1); i++) {
        wefft_problem problem = {.ndim = (int)draw(3, toss() ? 4 : WEFFT_MAX_DIMS),
                                 .order = draw_order()};
        for (int axis = 0; axis < problem.ndim; axis++)
            problem.n[axis] = draw(1, problem.ndim == 3 ? 36 : problem.ndim == 4 ? 14 : 4);
        draw_grid(&problem);
        verify_varied(problem);
    }
}
END_TEST

START_TEST(scales_beyond_single_precision)
{
    static const double scales[] = {1e40, -1e-42, 1e-38, 1e55, 1e-55};
    for (int i = 0; i < COUNT(scales); i++) {
        wefft_problem problem = {.precision = WEFFT_F32,
                                 .ndim = 2,
                                 .n = {12, 12},
                                 .forward_scale = scales[i],
                                 .backward_scale = 1 / scales[i]};
        verify(&problem);
        problem.kind = WEFFT_TRANSPOSE;
        problem.in_place = problem.low_memory = true;
        verify(&problem);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_short_length);
    tcase_add_test(tests, powers_of_each_radix);
    tcase_add_test(tests, the_largest_radices);
    tcase_add_test(tests, large_prime_factors);
    tcase_add_test(tests, shapes_of_kinds_that_broke_other_libraries);
    tcase_add_test(tests, random_lengths);
    tcase_add_test(tests, cyclic_order);
    tcase_add_test(tests, scales_beyond_single_precision);
    tcase_add_test(tests, awkward_planes);
    tcase_add_test(tests, random_planes);
    tcase_add_test(tests, more_axes_on_any_grid);
}
