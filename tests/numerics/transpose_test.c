/* Transposes: plain ones bit for bit, and twiddled ones within the error bounds. */
#include <stdlib.h>
#include <string.h>

#include "trial.h"

static wefft_problem transpose_of(int64_t rows, int64_t columns)
{
    return (wefft_problem){.kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {rows, columns}};
}

START_TEST(small_shapes)
{
    const int64_t most = setting("TEST_EFFORT", 1) > 1 ? 40 : 9;
    for (int64_t rows = 1; rows <= most; rows++)
        for (int64_t columns = 1; columns <= most; columns++) {
            wefft_problem problem = transpose_of(rows, columns);
            problem.precision = toss() ? WEFFT_F64 : WEFFT_F32;
            problem.in_place = toss();
            verify(&problem);
        }
}
END_TEST

START_TEST(random_shapes)
{
    for (int64_t i = 0; i < 40 * setting("TEST_EFFORT", 1); i++) {
        const int64_t rows = draw(1, INT64_C(1) << draw(1, 14));
        wefft_problem problem = transpose_of(rows, draw(1, 1 + 60000 / rows));
        draw_options(&problem);
        problem.twiddle = toss();
        verify(&problem);
    }
}
END_TEST

START_TEST(boxes_are_rows_and_columns)
{
    const wefft_problem problem = transpose_of(10 * (int64_t)ranks, 6 * (int64_t)ranks);
    wefft_plan *plan = NULL;
    wefft_box in, out;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &in));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_OUTPUT, &out));
    REQUIRE(in.start[0] == 10L * rank && in.count[0] == 10 && in.count[1] == problem.n[1]);
    REQUIRE(in.stride[0] == problem.n[1] && in.stride[1] == 1);
    REQUIRE(out.start[1] == 6L * rank && out.count[1] == 6 && out.count[0] == problem.n[0]);
    REQUIRE(out.stride[0] == 1 && out.stride[1] == problem.n[0]);
    wefft_plan_destroy(plan);
}
END_TEST

struct words {
    uint32_t *data;
    int per_element;
};

/* Signalling NaNs, subnormal numbers and zeros of both signs, in either precision. */
static void fill_odd_bits(void *state, int64_t number, int64_t place)
{
    static const uint32_t tops[] = {0x7f800000, 0xfff00000, 0, 0x80000000};
    const struct words *words = state;
    for (int i = 0; i < words->per_element; i++) {
        const uint64_t bits = scramble((uint64_t)(4 * number + i));
        words->data[place * words->per_element + i] =
            tops[bits % 4] | (bits & 4 ? (uint32_t)(bits >> 45) : 0);
    }
}

START_TEST(every_bit_pattern_survives)
{
    wefft_problem problem = transpose_of(67, 45);
    wefft_plan *plan = NULL;
    wefft_box in, out;
    problem.precision = (wefft_precision)_i;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &in));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_OUTPUT, &out));
    struct words given = {allocate(in.bytes), _i == WEFFT_F32 ? 2 : 4};
    struct words wanted = {allocate(out.bytes), given.per_element};
    void *got = allocate(out.bytes);
    box_walk(&problem, WEFFT_INPUT, &in, fill_odd_bits, &given);
    box_walk(&problem, WEFFT_OUTPUT, &out, fill_odd_bits, &wanted);
    REQUIRE_OK(wefft_execute_host(plan, WEFFT_FORWARD, given.data, got));
    REQUIRE(memcmp(got, wanted.data, out.bytes) == 0);
    free(given.data);
    free(wanted.data);
    free(got);
    wefft_plan_destroy(plan);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, small_shapes);
    tcase_add_test(tests, random_shapes);
    tcase_add_test(tests, boxes_are_rows_and_columns);
    tcase_add_loop_test(tests, every_bit_pattern_survives, WEFFT_F64, WEFFT_F32 + 1);
}
