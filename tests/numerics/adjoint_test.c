/* Adjoint plans: <A x, y> = <x, A' y>, for the plans themselves and for their reference. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "low_memory.h"
#include "problems.h"

struct product {
    const struct array *result;
    uint64_t seed;  /* of the other factor */
    double sums[3]; /* the product, and the squares of the two norms */
};

static void add_term(void *state, int64_t number, int64_t place)
{
    struct product *product = state;
    const struct array *result = product->result;
    const exact other = reference_input(result->problem, result->side, number, product->seed);
    for (size_t part = 0; part < 2; part++) {
        const long double a = array_get(result, place, part),
                          b = part ? cimagl(other) : creall(other);
        product->sums[0] += (double)(a * b);
        product->sums[1] += (double)(a * a);
        product->sums[2] += (double)(b * b);
    }
}

/* <A x, y>, where the seeds of the two sides give x and y. `size` is |A x| |y|. */
static double product_of(const wefft_problem *problem, wefft_direction direction,
                         const uint64_t seeds[2], double *size)
{
    struct trial trial = {MPI_COMM_WORLD, context, problem, NULL, IN_BUFFERS};
    struct array arrays[2];
    REQUIRE_OK(wefft_plan_create(context, problem, &trial.plan));
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        wefft_box box;
        REQUIRE_OK(wefft_plan_box(trial.plan, side, &box));
        arrays[side] = array_of(problem, side, box);
    }
    struct array *src = &arrays[side_read(direction)], *dst = &arrays[side_written(direction)];
    struct product product = {dst, .seed = seeds[dst->side]};
    array_fill(src, seeds[src->side]);
    trial_execute(&trial, (wefft_execution){.direction = direction}, src, dst);
    box_walk(problem, dst->side, &dst->box, add_term, &product);
    MPI_Allreduce(MPI_IN_PLACE, product.sums, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    free(src->data);
    free(dst->data);
    wefft_plan_destroy(trial.plan);
    *size = sqrt(product.sums[1] * product.sums[2]);
    return product.sums[0];
}

static void verify_adjoint(wefft_problem problem)
{
    wefft_problem plain = problem;
    plain.adjoint = false;
    problem.adjoint = true;
    const uint64_t seeds[2] = {(uint64_t)draw(0, INT32_MAX), (uint64_t)draw(0, INT32_MAX)};
    const wefft_direction direction = toss() ? WEFFT_FORWARD : WEFFT_BACKWARD;
    double sizes[2];
    if (!sampled(&problem)) return;
    verify_in(&problem, IN_BUFFERS);
    const double left = product_of(&plain, direction, seeds, &sizes[0]);
    const double right = product_of(&problem, -direction, seeds, &sizes[1]);
    const double bound = fmax(reference_bound(&plain, direction), 1e-15) * (sizes[0] + sizes[1]);
    require(fabs(left - right) <= bound, "the products are %.17g and %.17g", left, right);
}

START_TEST(random_problems)
{
    limit_scratch(_i ? WAY_SCRATCH : 0);
    for (int64_t i = 0; i < 50 * setting("TEST_EFFORT", 1); i++) {
        struct drawn drawn;
        do
            draw_any_problem(2000, i % 3 != 0, &drawn);
        while (drawn.problem.callback_source || fabs(drawn.problem.forward_scale) > 1e30 ||
               (drawn.problem.backward_scale && drawn.problem.backward_scale < 1e-30));
        verify_adjoint(drawn.problem);
    }
}
END_TEST

/* Each kind, along an axis that is whole and as a line that the ranks share. */
START_TEST(each_real_kind)
{
    static const int64_t lengths[] = {1, 2, 9, 24, 37, 360};
    const bool is_r2r = _i <= WEFFT_DST4;
    for (int i = _i == WEFFT_DCT1; i < COUNT(lengths); i++)
        for (int ndim = 1; ndim <= 2; ndim++) {
            wefft_problem problem = {is_r2r ? WEFFT_R2R : WEFFT_R2C, .ndim = ndim, .n = {4}};
            problem.n[ndim - 1] = lengths[i];
            problem.r2r[ndim - 1] = is_r2r ? (wefft_r2r_kind)_i : 0;
            verify_adjoint(problem);
        }
}
END_TEST

static const wefft_problem large[] = {
    {.kind = WEFFT_R2C, .ndim = 3, .n = {256, 256, 256}, .order = WEFFT_TRANSPOSED},
    {.kind = WEFFT_R2C, .ndim = 3, .n = {96, 96, 96}, .modes = {64, 64, 64}, .halo = {2, 2, 2}},
    {.kind = WEFFT_R2C, .ndim = 1, .n = {1 << 22}},
    {.kind = WEFFT_R2C, .ndim = 2, .n = {243, 243}},
    {.kind = WEFFT_R2R, .ndim = 3, .n = {65, 64, 64}, .r2r = {WEFFT_DCT1, WEFFT_DST2, WEFFT_R2HC}},
    {.kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {512, 512}, .twiddle = true},
};

START_TEST(it_takes_the_steps_and_the_memory_of_the_plain_plan)
{
    wefft_problem problem = large[_i];
    size_t costs[2][3];
    for (int i = 0; i < 2; i++) {
        wefft_plan *plan = NULL;
        problem.adjoint = i;
        REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
        costs[i][0] = wefft_plan_step_count(plan, WEFFT_FORWARD);
        costs[i][1] = wefft_plan_step_count(plan, WEFFT_BACKWARD);
        costs[i][2] = wefft_plan_workspace_bytes(plan);
        wefft_plan_destroy(plan);
    }
    REQUIRE(memcmp(costs[0], costs[1], sizeof costs[0]) == 0);
}
END_TEST

START_TEST(bad_input)
{
    wefft_problem problem = {.ndim = 1, .n = {8}, .adjoint = true};
    wefft_plan *plan = NULL;
    add_scaling_callbacks(&problem);
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_INVALID,
                    "a plan with callbacks has no adjoint");
    problem = (wefft_problem){.ndim = 1, .n = {8}, .spare = {0, 1}};
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_UNSUPPORTED,
                    "does not know");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_real_kind, 0, WEFFT_DST4 + 2);
    if (setting("TEST_ONE_IN", 1) == 1)
        tcase_add_loop_test(tests, it_takes_the_steps_and_the_memory_of_the_plain_plan, 0,
                            COUNT(large));
    tcase_add_test(tests, bad_input);
    tcase_add_loop_test(tests, random_problems, 0, 2);
}
