/* How often a GPU's plan takes the array through memory, and what that needs. */
#include "bounds.h"
#include "draw.h"
#include "plan/model/machine.h"
#include "plan/planner.h"
#include "tuning/tile.h"

struct trips {
    int64_t steps, pairs, workspace,
        mixed_lines; /* 0 without two-for-one; else the lines that mix */
};

/* For one of the ranks that share a GPU. */
static struct trips trips_among(int ranks, const wefft_problem *problem, wefft_direction direction,
                                const char *tuning)
{
    const wefft_machine given = {
        .ranks = ranks, .rank = ranks - 1, .ranks_per_node = ranks, .one_gpu = true};
    struct machine machine;
    struct spec spec;
    struct schedule schedule = {0};
    struct trips trips = {0};
    ck_assert_int_eq(machine_open(&given, &machine), WEFFT_OK);
    struct rank_context *context = &machine.context;
    context->config.precision = problem->precision;
    wefft_status status = tuning_parse(tuning, problem->precision, &context->config.tuning);
    context->longest_convolved = tile_longest_convolved(&context->config);
    THEN(status, planner_specify(problem, NULL, ranks, &spec));
    THEN(status, plan_fastest(&spec, direction, context, &schedule));
    ck_assert_msg(status == WEFFT_OK, "%s", error_text());
    check_bounds(&spec, context, &schedule);
    EACH (const struct step, step, schedule.steps) {
        if (step->passes.count == 0) continue;
        const struct nest *nest = &step->passes.at->nest;
        trips.steps++;
        trips.pairs += step_is_pair(step);
        if (IS_TWO_FOR_ONE(nest->shape.body.kind))
            trips.mixed_lines = nest->shape.sectioned ? nest->section : nest->lines;
    }
    trips.workspace = schedule_workspace_bytes(&schedule);
    schedule_free(&schedule);
    machine_close(&machine);
    return trips;
}

static struct trips trips_of(const wefft_problem *problem, wefft_direction direction,
                             const char *tuning)
{
    return trips_among(1, problem, direction, tuning);
}

#define DCT2 .kind = WEFFT_R2R, .r2r = {WEFFT_DCT2, WEFFT_DCT2, WEFFT_DCT2}

static const struct {
    wefft_problem problem;
    int64_t steps, workspace_mib; /* at most, in either direction */
} known[] = {
    {{.ndim = 1, .n = {1 << 24}}, 2, 0},
    {{.ndim = 1, .n = {1 << 28}, .precision = WEFFT_F32}, 2, 0},
    {{.ndim = 2, .n = {8192, 8192}}, 2, 0},
    {{.ndim = 2, .n = {10000, 10000}}, 2, 0},
    {{.ndim = 3, .n = {512, 512, 512}, .in_place = true}, 2, 0},
    {{.ndim = 3, .n = {512, 512, 512}, .kind = WEFFT_R2C}, 2, 1028 + 16},
    {{.ndim = 3, .n = {272, 272, 272}}, 2, 0},
    {{.ndim = 3, .n = {32, 32, 32}}, 2, 0},
    {{.ndim = 3, .n = {32, 32, 32}, .batch = 1024, .precision = WEFFT_F32}, 1, 0},
    {{.ndim = 3, .n = {12, 12, 12}, .batch = 10}, 1, 0},
    {{.ndim = 1, .n = {101 << 18}}, 3, 0},
    {{.ndim = 3, .n = {512, 512, 512}, DCT2}, 3, 0},
    {{.ndim = 2, .n = {4096, 4096}, DCT2}, 2, 128 + 16},
};

START_TEST(the_sizes_of_solvers_take_few)
{
    for (int way = 0; way < 2; way++) {
        const struct trips trips =
            trips_of(&known[_i].problem, way ? WEFFT_BACKWARD : WEFFT_FORWARD, "gpu");
        ck_assert_int_le(trips.steps, known[_i].steps);
        ck_assert_int_le(trips.workspace, known[_i].workspace_mib << 20);
    }
}
END_TEST

START_TEST(pairs_can_be_turned_off)
{
    ck_assert_int_eq(trips_of(&known[_i].problem, WEFFT_FORWARD, "gpu,pair_bytes=0").pairs, 0);
}
END_TEST

/* Rows of n/2 + 1 modes are not aligned, so only short columns pair. */
START_TEST(long_unaligned_columns_form_no_pair)
{
    wefft_problem problem = {
        .ndim = 2, .n = {65536, 32768}, .kind = WEFFT_R2C, .precision = WEFFT_F32};
    ck_assert_int_eq(trips_of(&problem, WEFFT_FORWARD, "gpu").pairs, 0);
    problem.n[0] = 8192;
    ck_assert_int_eq(trips_of(&problem, WEFFT_FORWARD, "gpu").pairs, 1);
}
END_TEST

START_TEST(an_exchange_costs_no_trip)
{
    static const wefft_problem problems[] = {
        {.ndim = 1, .n = {1 << 30}, .order = WEFFT_CYCLIC},
        {.ndim = 1, .n = {1 << 26}, .order = WEFFT_CYCLIC},
        {.ndim = 1, .n = {1 << 30}, .order = WEFFT_TRANSPOSED},
        {.ndim = 2, .n = {32768, 32768}, .order = WEFFT_TRANSPOSED},
        {.ndim = 3, .n = {512, 512, 512}, .order = WEFFT_TRANSPOSED},
        {.ndim = 3, .n = {512, 512, 512}, .order = WEFFT_TRANSPOSED, .kind = WEFFT_R2C},
    };
    for (const wefft_problem *problem = problems; problem < problems + COUNT(problems); problem++) {
        const bool deals_columns = problem->ndim == 1 && problem->order == WEFFT_TRANSPOSED;
        ck_assert_int_eq(trips_among(4, problem, WEFFT_FORWARD, "gpu").steps, 2 + deals_columns);
        ck_assert_int_eq(trips_among(4, problem, WEFFT_BACKWARD, "gpu").steps, 2);
    }
}
END_TEST

/* A planar `dst` is no scratch, so any array between the two passes would show. */
START_TEST(a_paired_scatter_needs_only_its_blocks)
{
    const wefft_problem problem = {
        .ndim = 3, .n = {512, 512, 512}, .order = WEFFT_TRANSPOSED, .output_format = WEFFT_PLANAR};
    ck_assert_int_le(trips_among(2, &problem, WEFFT_FORWARD, "gpu").workspace, (1024 + 32) << 20);
}
END_TEST

static const char *const small_devices[] = {"gpu,pair_bytes=0,local_bytes=65536",
                                            "gpu,pair_bytes=0,local_bytes=65536,wavefront=64"};

static const struct {
    wefft_problem problem;
    int64_t steps;
} unpaired[] = {
    {{.ndim = 1, .n = {1 << 26}}, 3},
    {{.ndim = 2, .n = {8192, 8192}}, 3},
    {{.ndim = 3, .n = {512, 512, 512}}, 3},
    {{.ndim = 3, .n = {1024, 1024, 1024}}, 3},
    {{.ndim = 3, .n = {1024, 1024, 1024}, .precision = WEFFT_F32}, 3},
    {{.ndim = 3, .n = {1024, 1024, 1024}, .kind = WEFFT_R2C}, 3},
    {{.ndim = 3, .n = {2048, 2048, 2048}, .kind = WEFFT_R2C}, 3},
    {{.ndim = 1, .n = {8192}, .batch = 4096}, 1},
    {{.ndim = 1, .n = {8192}, .batch = 4096, .kind = WEFFT_R2C}, 1},
};

START_TEST(small_local_memory_costs_no_trip)
{
    for (int i = 0; i < 2 * COUNT(small_devices); i++) {
        const wefft_direction direction = i % 2 ? WEFFT_BACKWARD : WEFFT_FORWARD;
        ck_assert_int_eq(trips_of(&unpaired[_i].problem, direction, small_devices[i / 2]).steps,
                         unpaired[_i].steps);
    }
}
END_TEST

/* A member of a batch may be far larger than the next, or hold a NaN. */
START_TEST(two_for_one_never_mixes_separate_arrays)
{
    static const struct {
        wefft_problem problem;
        int64_t section;
    } cases[] = {
        {{.ndim = 2, .n = {64, 64}, DCT2}, 64},
        {{.ndim = 2, .n = {64, 64}, DCT2, .batch = 5}, 64},
        {{.ndim = 1, .n = {64}, DCT2, .batch = 64}, 0},
        {{.ndim = 2, .n = {64, 64}, DCT2, .tuple = 16}, 0},
        {{.ndim = 2,
          .n = {64, 64},
          .kind = WEFFT_R2R,
          .r2r = {WEFFT_DCT2},
          .axis = {0, WEFFT_AXIS_SKIP}},
         0},
    };
    for (int i = 0; i < COUNT(cases); i++)
        ck_assert_int_eq(trips_of(&cases[i].problem, WEFFT_FORWARD, "gpu").mixed_lines,
                         cases[i].section);
}
END_TEST

START_TEST(random_pairs_stay_within_their_buffers)
{
    int64_t pairs = 0;
    for (int64_t i = 0; i < 300 * setting("TEST_EFFORT", 1); i++) {
        wefft_problem problem = {.kind = (wefft_kind)draw(WEFFT_C2C, WEFFT_R2R),
                                 .precision = toss() ? WEFFT_F64 : WEFFT_F32,
                                 .ndim = (int)draw(1, 3),
                                 .batch = draw(1, 3),
                                 .in_place = toss()};
        for (int axis = 0; axis < problem.ndim; axis++) {
            problem.n[axis] = 1 + draw_length(INT64_C(1) << 18 / problem.ndim);
            problem.n[axis] -= problem.n[axis] > 2;
            if (problem.kind == WEFFT_R2R)
                problem.r2r[axis] = (wefft_r2r_kind)draw(WEFFT_R2HC, WEFFT_DST4);
        }
        const wefft_direction direction = toss() ? WEFFT_FORWARD : WEFFT_BACKWARD;
        pairs +=
            trips_among(_i ? (int)draw(2, 5) : 1, &problem, direction, "gpu,lag_bytes=4096").pairs;
    }
    ck_assert_int_gt(pairs, 30);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_sizes_of_solvers_take_few, 0, COUNT(known));
    tcase_add_loop_test(tests, pairs_can_be_turned_off, 0, COUNT(known));
    tcase_add_loop_test(tests, small_local_memory_costs_no_trip, 0, COUNT(unpaired));
    tcase_add_test(tests, long_unaligned_columns_form_no_pair);
    tcase_add_test(tests, an_exchange_costs_no_trip);
    tcase_add_test(tests, a_paired_scatter_needs_only_its_blocks);
    tcase_add_test(tests, two_for_one_never_mixes_separate_arrays);
    tcase_add_loop_test(tests, random_pairs_stay_within_their_buffers, 0, 2);
}

int main(void)
{
    return run_tests("trips", add_tests, true);
}
