/* Kept modes, padded points, and a sort for each axis. */
#include <stdlib.h>
#include <string.h>

#include "problems.h"

START_TEST(random_mixes_of_axes_with_all_other_fields)
{
    for (int64_t i = 0; i < 150 * setting("TEST_EFFORT", 1); i++) {
        struct drawn drawn;
        draw_any_problem(6000, true, &drawn);
        verify(&drawn.problem);
    }
}
END_TEST

struct filling {
    unsigned char *bytes;
    int64_t value_bytes;
};

/* Half of the bytes are 0xff or 0, which makes NaNs and subnormal numbers of many values. */
static void fill_value(void *state, int64_t number, int64_t place)
{
    const struct filling *filling = state;
    for (int64_t i = 0; i < filling->value_bytes; i++) {
        const uint64_t lot = scramble((uint64_t)(16 * number + i));
        filling->bytes[place * filling->value_bytes + i] = (unsigned char)(lot & 1   ? lot >> 8
                                                                           : lot & 2 ? 0xff
                                                                                     : 0);
    }
}

static void check_reshape(const wefft_problem *problem, wefft_plan *plan, wefft_direction direction)
{
    const wefft_side from = side_read(direction), to = side_written(direction);
    const int64_t value_bytes =
        (problem->precision == WEFFT_F32 ? 4L : 8L) * (problem->kind == WEFFT_R2R ? 1 : 2);
    wefft_box in, out;
    REQUIRE_OK(wefft_plan_box(plan, from, &in));
    REQUIRE_OK(wefft_plan_box(plan, to, &out));
    struct filling given = {allocate(in.bytes), value_bytes},
                   wanted = {allocate(out.bytes), value_bytes};
    unsigned char *got = allocate(out.bytes);
    box_walk(problem, from, &in, fill_value, &given);
    box_walk(problem, to, &out, fill_value, &wanted);
    REQUIRE_OK(wefft_execute_host(plan, direction, given.bytes, got));
    REQUIRE(memcmp(got, wanted.bytes, out.bytes) == 0);
    free(got);
    free(given.bytes);
    free(wanted.bytes);
}

START_TEST(a_reshape_keeps_every_bit)
{
    for (int64_t i = 0; i < 32 * setting("TEST_EFFORT", 1); i++) {
        static const int64_t longest[] = {5000, 70, 17, 9, 6, 5, 4, 4};
        wefft_problem problem = {.kind = toss() ? WEFFT_C2C : WEFFT_R2R,
                                 .precision = toss() ? WEFFT_F64 : WEFFT_F32,
                                 .ndim = (int)(i % WEFFT_MAX_DIMS) + 1,
                                 .batch = draw(1, 2),
                                 .tuple = draw(1, 3)};
        for (int axis = 0; axis < problem.ndim; axis++) {
            problem.n[axis] = draw(1, longest[problem.ndim - 1]);
            problem.axis[axis] = WEFFT_AXIS_SKIP;
        }
        wefft_box boxes[2];
        for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
            boxes[side] = draw_brick(&problem, side);
            if (toss()) draw_strides(&problem, &boxes[side]);
        }
        problem.input_box = &boxes[WEFFT_INPUT];
        problem.output_box = &boxes[WEFFT_OUTPUT];
        wefft_plan *plan = NULL;
        if (!sampled(&problem)) continue;
        REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
        check_reshape(&problem, plan, WEFFT_FORWARD);
        check_reshape(&problem, plan, WEFFT_BACKWARD);
        wefft_plan_destroy(plan);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_mixes_of_axes_with_all_other_fields);
    tcase_add_test(tests, a_reshape_keeps_every_bit);
}
