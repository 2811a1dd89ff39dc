/* Real-to-complex and real-to-real transforms against FFTW. */
#include "trial.h"

static wefft_problem draw_shape(wefft_kind kind, int ndim)
{
    static const int64_t longest[] = {0, 1 << 16, 300, 36, 12};
    wefft_problem problem = {
        .kind = kind, .ndim = ndim, .order = ndim > 1 ? draw_order() : WEFFT_NATURAL};
    for (int axis = 0; axis < ndim; axis++) {
        if (kind == WEFFT_R2R) problem.r2r[axis] = (wefft_r2r_kind)draw(WEFFT_R2HC, WEFFT_DST4);
        problem.n[axis] = draw_length(1 + (longest[ndim] >> draw(0, ndim == 1 ? 8 : 1)));
        if (problem.n[axis] == 1 && problem.r2r[axis] == WEFFT_DCT1) problem.n[axis] = 2;
    }
    draw_grid(&problem);
    return problem;
}

START_TEST(every_short_length_to_complex)
{
    for (int64_t n = 1; n <= 64; n++) {
        verify_varied((wefft_problem){.kind = WEFFT_R2C, .ndim = 1, .n = {n}});
        verify_varied((wefft_problem){
            .kind = WEFFT_R2C, .ndim = 2, .n = {draw(1, 5), n}, .order = draw_order()});
    }
}
END_TEST

/* The quick run takes the shortest lengths for each kind, and deals the others out among them. */
START_TEST(every_short_length_to_real)
{
    const wefft_r2r_kind kind = (wefft_r2r_kind)_i;
    for (int64_t n = 1 + (kind == WEFFT_DCT1); n <= 64; n++)
        if (n <= 4 || n % (WEFFT_DST4 + 1) == kind || setting("TEST_EFFORT", 1) > 1)
            verify_varied((wefft_problem){.kind = WEFFT_R2R, .ndim = 1, .n = {n}, .r2r = {kind}});
}
END_TEST

START_TEST(random_shapes)
{
    for (int64_t i = 0; i < 32 * setting("TEST_EFFORT", 1); i++)
        verify_varied(draw_shape((wefft_kind)_i, 1 + (int)(i % 4)));
}
END_TEST

START_TEST(long_rows)
{
    static const int64_t lengths[] = {8192, 20000, 1 << 17, 2L * 4099, 19683};
    for (int i = 0; i < COUNT(lengths); i++)
        verify_varied((wefft_problem){
            .kind = WEFFT_R2C, .ndim = 2, .n = {2, lengths[i]}, .order = draw_order()});
}
END_TEST

/* Rows that fill whole vectors and leave some over, with all of their modes or some, and with rows
 * too long for one tile. */
START_TEST(many_rows)
{
    static const wefft_problem problems[] = {
        {.ndim = 3, .n = {5, 37, 62}},
        {.ndim = 3, .n = {18, 20, 96}, .modes = {12, 13, 64}},
        {.ndim = 3, .n = {18, 20, 96}, .points = {9, 11, 50}},
        {.ndim = 2, .n = {19, 1 << 16}},
        {.ndim = 2, .n = {3, 3 << 15}, .modes = {0, 1 << 16}},
    };
    for (int i = 0; i < COUNT(problems); i++) {
        wefft_problem problem = problems[i];
        problem.kind = WEFFT_R2C;
        problem.order = draw_order();
        problem.precision = (wefft_precision)_i;
        verify(&problem);
    }
}
END_TEST

START_TEST(in_place_rows_are_padded)
{
    const wefft_problem problem = {
        .kind = WEFFT_R2C, .ndim = 2, .n = {2L * ranks, 10}, .in_place = true};
    wefft_box reals, modes;
    REQUIRE_OK(wefft_problem_box(&problem, ranks, rank, WEFFT_INPUT, &reals));
    REQUIRE_OK(wefft_problem_box(&problem, ranks, rank, WEFFT_OUTPUT, &modes));
    REQUIRE(reals.count[1] == 10 && reals.stride[0] == 12 &&
            reals.bytes == sizeof(double) * 2 * 12);
    REQUIRE(modes.count[1] == 6 && modes.stride[0] == 6 && modes.bytes == reals.bytes);
}
END_TEST

START_TEST(odd_offsets)
{
    for (int64_t i = 0; i < 12 * setting("TEST_EFFORT", 1); i++) {
        wefft_problem problem = draw_shape((wefft_kind)_i, 1 + (int)(i % 3));
        draw_options(&problem);
        if (sampled(&problem)) verify_in(&problem, AT_ODD_OFFSETS);
    }
}
END_TEST

/* The interior of a field with a halo of 1 starts at an odd offset, and has even strides. */
START_TEST(a_halo_of_one)
{
    const wefft_box interior = {
        .ndim = 3, .start = {4L * rank}, .count = {4, 6, 8}, .stride = {80, 10, 1}};
    const wefft_problem problem = {
        .kind = WEFFT_R2C, .ndim = 3, .n = {4L * ranks, 6, 8}, .input_box = &interior};
    for (int turn = 0; turn < 3; turn++)
        verify_in(&problem, AT_ODD_OFFSETS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_short_length_to_complex);
    tcase_add_loop_test(tests, every_short_length_to_real, WEFFT_R2HC, WEFFT_DST4 + 1);
    tcase_add_loop_test(tests, random_shapes, WEFFT_R2C, WEFFT_R2R + 1);
    tcase_add_test(tests, long_rows);
    tcase_add_loop_test(tests, many_rows, WEFFT_F64, WEFFT_F32 + 1);
    tcase_add_loop_test(tests, odd_offsets, WEFFT_R2C, WEFFT_R2R + 1);
    tcase_add_test(tests, a_halo_of_one);
    tcase_add_test(tests, in_place_rows_are_padded);
}
