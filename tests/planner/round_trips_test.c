/* The schedules of operators, at sizes that no test can run. */
#include "base/integer.h"
#include "bounds.h"
#include "draw.h"
#include "plan/model/machine.h"
#include "plan/planner.h"

#define CUBE(side) .ndim = 3, .n = {side, side, side}
#define TWO_THIRDS .kind = WEFFT_R2C, CUBE(512), .modes = {341, 341, 341}

/* `passes` and `exchanges` are those of one field, there and back. `largest` is the elements of one
 * field next to the function, over all ranks; `spare` is the workspace beside all fields, in such
 * fields.
 */
static const struct round_trip {
    wefft_problem problem;
    wefft_side side;
    int inputs, outputs, ranks, passes, exchanges;
    int64_t largest;
    double spare;
} cases[] = {
    {{TWO_THIRDS}, WEFFT_INPUT, 6, 3, 1, 5, 0, 512L * 512 * 171, 0},
    {{TWO_THIRDS, .in_place = true}, WEFFT_INPUT, 3, 16, 1, 5, 0, 512L * 512 * 171, 0},
    {{TWO_THIRDS, .order = WEFFT_TRANSPOSED}, WEFFT_INPUT, 6, 3, 8, 5, 2, 512L * 512 * 171, 1.4},
    {{TWO_THIRDS, .order = WEFFT_TRANSPOSED, .grid = {8, 8}},
     WEFFT_INPUT,
     16,
     16,
     64,
     5,
     4,
     512L * 512 * 171,
     3},
    {{CUBE(384), .modes = {256, 256, 256}, .order = WEFFT_TRANSPOSED},
     WEFFT_INPUT,
     6,
     3,
     8,
     5,
     2,
     384L * 384 * 256,
     1.4},
    {{.kind = WEFFT_R2C, CUBE(512)}, WEFFT_OUTPUT, 1, 1, 1, 5, 0, 512L * 512 * 257, 0},
    {{.kind = WEFFT_R2C, CUBE(512)}, WEFFT_OUTPUT, 1, 1, 8, 5, 2, 512L * 512 * 257, 2},
    {{.kind = WEFFT_R2C, CUBE(512), .grid = {8, 8}},
     WEFFT_OUTPUT,
     1,
     1,
     64,
     5,
     4,
     512L * 512 * 257,
     2.1},
    {{.kind = WEFFT_R2C, CUBE(512), .points = {256, 256, 256}},
     WEFFT_OUTPUT,
     1,
     1,
     1,
     5,
     0,
     256L * 512 * 257,
     0.52},
    {{.kind = WEFFT_R2C, CUBE(256), .axis = {WEFFT_AXIS_R2R}, .r2r = {WEFFT_DCT2}},
     WEFFT_OUTPUT,
     1,
     1,
     8,
     5,
     2,
     256L * 256 * 129,
     2},
    {{.ndim = 1, .n = {1 << 20}}, WEFFT_OUTPUT, 1, 1, 1, 3, 0, 1 << 20, 0},
    {{.ndim = 1, .n = {1 << 20}}, WEFFT_OUTPUT, 1, 1, 8, 4, 4, 1 << 20, 2},
    {{.ndim = 1, .n = {1 << 20}, .order = WEFFT_TRANSPOSED},
     WEFFT_INPUT,
     1,
     1,
     8,
     3,
     2,
     1 << 20,
     2},
    {{.ndim = 1, .n = {1024}, .batch = 1000}, WEFFT_INPUT, 2, 1, 1, 1, 0, 0, 0},
};

struct tally {
    int passes, exchanges, fused;
    int64_t workspace;
};

/* A node of all ranks stores directly, and one of a single rank sends messages. */
static struct tally tally_of(const struct round_trip *trip, int rank, int node)
{
    const wefft_pointwise pointwise = {trip->side, trip->inputs, trip->outputs, "",
                                       .function = "f"};
    struct machine machine;
    struct spec spec;
    struct schedule schedule;
    struct tally tally = {0};
    ck_assert_int_eq(
        machine_open(&(wefft_machine){trip->ranks, rank, node, .gpu_aware = true}, &machine),
        WEFFT_OK);
    machine.context.config =
        (struct kernel_config){WEFFT_F64, .tuning = tuning_default(false, WEFFT_F64)};
    ck_assert_int_eq(planner_specify(&trip->problem, &pointwise, trip->ranks, &spec), WEFFT_OK);
    ck_assert_int_eq(plan_fastest(&spec, WEFFT_FORWARD, &machine.context, &schedule), WEFFT_OK);
    check_bounds(&spec, &machine.context, &schedule);
    EACH (const struct step, step, schedule.steps) {
        const struct pass *pass = step->passes.count ? step->passes.at : NULL;
        tally.passes += (step->kind != STEP_WAIT) + (pass && pass_role(pass) == ROLE_LEADER);
        tally.exchanges += step->kind == STEP_START;
        tally.fused += pass && pass_body(pass) == BODY_POINTWISE && pass->nest.shape.radix0 > 1;
    }
    tally.workspace = schedule_workspace_bytes(&schedule);
    schedule_free(&schedule);
    machine_close(&machine);
    return tally;
}

START_TEST(the_function_is_in_one_pass_and_is_never_put_in_order)
{
    const struct round_trip *trip = &cases[_i];
    const int ways = trip->passes > 1 ? trip->inputs + trip->outputs : 2;
    const struct tally tally = tally_of(trip, 0, (int)min64(trip->ranks, MAX_DIRECT));
    ck_assert_int_gt(tally.fused, 0);
    ck_assert_int_eq(tally.exchanges, trip->exchanges * ways / 2);
    if (trip->ranks <= MAX_DIRECT && tally.fused == 1)
        ck_assert_int_eq(tally.passes - 1, (trip->passes - 1) * ways / 2);

    /* Each part takes the passes next to the function once for all fields. */
    if (tally.fused > 1)
        ck_assert_int_eq(tally.passes - 3 * tally.fused, (trip->passes - 3) * ways / 2);
}
END_TEST

/* Rows may be padded by 1/16. */
START_TEST(the_workspace_is_the_fields_and_one_exchange)
{
    const struct round_trip *trip = &cases[_i];
    const double field = 16.0 * (double)trip->largest / trip->ranks * 17 / 16;
    for (int rank = 0; rank < trip->ranks; rank += 7)
        for (int node = 1; node <= min64(trip->ranks, 8); node *= 8)
            ck_assert_double_le((double)tally_of(trip, rank, node).workspace,
                                ((double)max64(trip->inputs, trip->outputs) + trip->spare) * field);
}
END_TEST

START_TEST(a_cross_product_is_never_whole_on_the_grid)
{
    ck_assert_double_le((double)tally_of(&cases[0], 0, 1).workspace, 3.1 * (1 << 30));
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_function_is_in_one_pass_and_is_never_put_in_order, 0,
                        COUNT(cases));
    tcase_add_loop_test(tests, the_workspace_is_the_fields_and_one_exchange, 0, COUNT(cases));
    tcase_add_test(tests, a_cross_product_is_never_whole_on_the_grid);
}

int main(int argc, char **argv)
{
    (void)argc;
    return run_tests(argv[0], add_tests, true);
}
