/* Random problems under a limit on the workspace, which makes them go in parts. */
#include "low_memory.h"
#include "operators.h"

static int divided; /* problems whose limit was below what they would take freely */

static void verify_limited(wefft_problem *problem)
{
    divided += draw_limit(problem, NULL);
    verify(problem);
}

/* A planner that made no parts would still give right results, by asking for all that it wants. On
 * one rank, many problems need no workspace anyway. */
static void require_divided(int64_t problems)
{
    require(divided >= (ranks > 1 ? problems / 3 : problems > 0),
            "only %d of %d problems could do with less workspace", divided, (int)problems);
    divided = 0;
}

START_TEST(any_fields_together)
{
    for (int64_t i = 0; i < 12 * setting("TEST_EFFORT", 1); i++) {
        struct drawn drawn;
        draw_any_problem(6000, _i, &drawn);
        drawn.problem.low_memory = false;
        verify_limited(&drawn.problem);
    }
    require_divided((ranks > 1) * 12L * setting("TEST_EFFORT", 1));
}
END_TEST

/* With little scratch, even small fields go one after the other. */
START_TEST(operators)
{
    limit_scratch(_i);
    for (int64_t i = 0; i < 12 * setting("TEST_EFFORT", 1); i++) {
        struct drawn drawn;
        draw_any_operator(3000, &drawn);
        drawn.problem.low_memory = false;
        divided += draw_limit(&drawn.problem, &drawn.pointwise);
        verify_operator(&drawn.problem, &drawn.pointwise);
    }
    require_divided(12 * setting("TEST_EFFORT", 1));
}
END_TEST

/* The fields are never whole on the grid: the workspace is less than they would take there, on the
 * fullest rank. */
START_TEST(an_operator_takes_a_few_planes_at_a_time)
{
    wefft_problem problem = {.kind = WEFFT_R2C,
                             .ndim = 3,
                             .n = {24, 24, 24},
                             .modes = {15, 15, 15},
                             .order = WEFFT_TRANSPOSED,
                             .in_place = _i};
    wefft_pointwise pointwise = {WEFFT_INPUT, 3, 2, .sums = 1};
    limit_scratch(0);
    add_test_function(&problem, &pointwise, false);
    problem.workspace_limit = least_limit(problem, &pointwise);
    const int64_t most_planes = (24 + ranks - 1) / ranks;
    REQUIRE(problem.workspace_limit < 3 * most_planes * 24 * 8 * 16);
    verify_operator(&problem, &pointwise);
}
END_TEST

START_TEST(a_pruned_batch)
{
    const wefft_problem problem = {.ndim = 3,
                                   .n = {36, 36, 36},
                                   .modes = {17, 17, 17},
                                   .batch = 32,
                                   .in_place = _i,
                                   .workspace_limit = 2 << 20};
    wefft_memory memory;
    REQUIRE_OK(wefft_problem_memory(context, &problem, &memory));
    REQUIRE(memory.workspace_bytes <= 2 << 20);
    if (ranks == 1) verify(&problem);
}
END_TEST

/* Some sweeps are then a lone exchange within `dst`, in which a rank receives nothing. */
START_TEST(ranks_with_empty_boxes)
{
    for (int64_t i = 0; i < 12; i++) {
        wefft_problem problem = {.kind = (wefft_kind)(i % 3),
                                 .ndim = 2,
                                 .n = {1 + i / 3 % 2, 2 + i / 6},
                                 .order = WEFFT_TRANSPOSED,
                                 .in_place = true};
        problem.workspace_limit = least_limit(problem, NULL);
        verify(&problem);
    }
}
END_TEST

/* One axis has nearly all of the points, so its lines pass for matrices. */
START_TEST(long_axes)
{
    static const int64_t lengths[] = {1024, 1080, 2401, 4096, 3L * 5 * 7 * 11};
    for (int64_t i = 0; i < 12 * setting("TEST_EFFORT", 1); i++) {
        wefft_problem problem = {.kind = (wefft_kind)draw(WEFFT_C2C, WEFFT_R2R),
                                 .ndim = (int)draw(1, 3)};
        const int64_t longest = draw(0, problem.ndim - 1);
        for (int axis = 0; axis < problem.ndim; axis++) {
            if (problem.kind == WEFFT_R2R)
                problem.r2r[axis] = (wefft_r2r_kind)draw(WEFFT_R2HC, WEFFT_DST4);
            problem.n[axis] =
                (axis == longest ? lengths[draw(0, COUNT(lengths) - 1)] : draw(2, 3)) +
                (problem.r2r[axis] == WEFFT_DCT1) - (problem.r2r[axis] == WEFFT_DST1);
        }
        if (problem.ndim > 1 || problem.kind == WEFFT_C2C) problem.order = draw_order();
        if (problem.kind == WEFFT_C2C && problem.order == WEFFT_NATURAL && toss()) {
            problem.axis[longest] = WEFFT_AXIS_R2R;
            problem.r2r[longest] = WEFFT_DST3;
        }
        draw_options(&problem);
        if (draw(0, 3) == 0) add_scaling_callbacks(&problem);
        verify_limited(&problem);
    }
    require_divided(12 * setting("TEST_EFFORT", 1));
}
END_TEST

/* Parts have so few lines that the ranks must divide the members of a tuple among them. */
START_TEST(tuples_dealt_out)
{
    for (int64_t batch = 1; batch <= 3; batch++)
        for (int64_t tuple = 2; tuple <= 5; tuple++) {
            wefft_problem problem = {.ndim = 1,
                                     .n = {INT64_C(4) * ranks * ranks},
                                     .batch = batch,
                                     .tuple = tuple,
                                     .order = _i ? WEFFT_CYCLIC : WEFFT_NATURAL};
            verify_limited(&problem);
        }
    require_divided(ranks > 1 ? 12 : 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_fields_together, 0, 2);
    tcase_add_loop_test(tests, operators, 0, 2);
    tcase_add_loop_test(tests, an_operator_takes_a_few_planes_at_a_time, 0, 2);
    tcase_add_loop_test(tests, a_pruned_batch, 0, 2);
    tcase_add_test(tests, ranks_with_empty_boxes);
    tcase_add_test(tests, long_axes);
    tcase_add_loop_test(tests, tuples_dealt_out, 0, 2);
}
