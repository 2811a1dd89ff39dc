/* Random problems under a limit on the workspace, which makes them go in stages. */
#include <stdlib.h>
#include <string.h>

#include "problems.h"

/* Collective. The least limit that the problem allows, as its refusal names it. */
static int64_t least_limit(wefft_problem problem)
{
    static const char words[] = "the least that would do is ";
    wefft_memory memory;
    problem.workspace_limit = 1;
    const wefft_status status = wefft_problem_memory(context, &problem, &memory);
    const char *least = status == WEFFT_UNSUPPORTED ? strstr(wefft_error_message(), words) : NULL;
    require(status == WEFFT_OK || least, "%s", wefft_error_message());
    return least ? strtoll(least + strlen(words), NULL, 10) : 1;
}

/* Collective. With the least limit, or with one between that and what it would take freely. */
static void verify_limited(wefft_problem *problem)
{
    wefft_memory memory;
    const int64_t least = least_limit(*problem);
    REQUIRE_OK(wefft_problem_memory(context, problem, &memory));
    int64_t most = (int64_t)memory.workspace_bytes;
    MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    problem->workspace_limit = least + (most > least ? (most - least) * draw(0, 7) / 8 : 0);
    REQUIRE_OK(wefft_problem_memory(context, problem, &memory));
    REQUIRE((int64_t)memory.workspace_bytes <= problem->workspace_limit);
    verify(problem);
}

START_TEST(any_fields_together)
{
    for (int64_t i = 0; i < 12 * setting("TEST_EFFORT", 1); i++) {
        struct drawn drawn;
        draw_any_problem(6000, _i, &drawn);
        drawn.problem.low_memory = false;
        verify_limited(&drawn.problem);
    }
}
END_TEST

/* Some stages are then a lone exchange within `dst`, in which a rank receives nothing. */
START_TEST(ranks_with_empty_shares)
{
    for (int64_t i = 0; i < 12; i++) {
        wefft_problem problem = {.kind = (wefft_kind)(i % 3),
                                 .ndim = 2,
                                 .n = {1 + i / 3 % 2, 2 + i / 6},
                                 .order = WEFFT_TRANSPOSED,
                                 .in_place = true};
        problem.workspace_limit = least_limit(problem);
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
}
END_TEST

/* Windows have so few lines that the ranks must share out the members of a tuple. */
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
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_fields_together, 0, 2);
    tcase_add_test(tests, ranks_with_empty_shares);
    tcase_add_test(tests, long_axes);
    tcase_add_loop_test(tests, tuples_dealt_out, 0, 2);
}
