/* The bound of `low_memory`, on paper, for more ranks and more elements than any test can run. */
#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "bounds.h"
#include "draw.h"
#include "plan/model/machine.h"
#include "plan/schedule/tables.h"
#include "problem/public_box.h"

enum { MIB = 1 << 20 };

/* A row of reals counts with its padding. */
static int64_t data_bytes(const wefft_problem *problem, wefft_side side, const wefft_box *box)
{
    const bool reals = problem->kind == WEFFT_R2R;
    int64_t bytes = (problem->precision == WEFFT_F32 ? 4 : 8) * max64(1, problem->batch);
    for (int axis = 0; axis < box->ndim; axis++) {
        const bool row = problem->kind == WEFFT_R2C && side == WEFFT_INPUT && axis == box->ndim - 1;
        bytes *= row ? box->count[axis] / 2 + 1 : box->count[axis];
    }
    return reals ? bytes : 2 * bytes;
}

static int64_t kept_tables; /* by the last plan */

/* If the rank can plan the problem, it must keep to the bound and to the usual boxes. */
static wefft_status plan_with_low_memory(wefft_problem problem, int rank, int ranks)
{
    static uint8_t slots[1024];
    const struct rank_context context = {
        rank,
        ranks,
        {problem.precision, .tuning = tuning_default(false, problem.precision)},
        slots,
        .messages = ranks > 1};
    struct spec usual, spec;
    struct schedule schedules[2] = {0};
    memset(slots, 0, sizeof slots);
    slots[rank] = 1;
    problem.in_place = true;
    TRY(planner_specify(&problem, NULL, ranks, &usual));
    problem.low_memory = true;
    wefft_status status = planner_specify(&problem, NULL, ranks, &spec);
    THEN(status, limit_schedule_all(&spec, &context, (struct poll){0}, schedules));
    for (int task = 0; task < MOST_TASKS && status == WEFFT_OK; task++)
        check_bounds(&spec, &context, &schedules[task]);

    kept_tables = tables_bytes(&spec, rank, schedules, true);
    int64_t data = 0, all = (int64_t)spec_box(&spec, WEFFT_INPUT, rank).bytes + kept_tables;
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        const wefft_box box = spec_box(&spec, side, rank), same = spec_box(&usual, side, rank);
        ck_assert(memcmp(box.start, same.start, sizeof box.start) == 0 &&
                  memcmp(box.count, same.count, sizeof box.count) == 0 &&
                  memcmp(box.step, same.step, sizeof box.step) == 0 &&
                  memcmp(box.stride, same.stride, sizeof box.stride) == 0);
        const wefft_box largest = spec_box(&spec, side, 0);
        data = max64(data, data_bytes(&problem, side, &largest));
    }
    all += schedule_workspace_bytes(schedules);
    planner_free_all(schedules);
    if (status == WEFFT_OK) ck_assert_int_le(all - data, max64(32L * MIB, data * 3 / 100));
    return status;
}

#define TRANSPOSE(rows, columns) .kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {rows, columns}
#define REAL(...) .kind = WEFFT_R2C, .ndim = 3, .n = {__VA_ARGS__}

static const struct {
    int ranks;
    wefft_problem problem;
} large[] = {
    {1, {TRANSPOSE(2, 1 << 26)}},
    {1, {TRANSPOSE(67108859, 3)}},
    {1, {TRANSPOSE(7919, 8191)}},
    {1, {TRANSPOSE(12000, 5000), .twiddle = true}},
    {1, {TRANSPOSE(65521, 65537)}},
    {1, {TRANSPOSE(31, 17), .batch = 1000003}},
    {1, {.ndim = 1, .n = {1000000000}}},
    {2, {TRANSPOSE(2, 1 << 26)}},
    {4, {TRANSPOSE(2, 1 << 26)}},
    {4, {TRANSPOSE(67108859, 5)}},
    {5, {TRANSPOSE(15823, 16381)}},
    {4, {.ndim = 1, .n = {INT64_C(1) << 33}, .precision = WEFFT_F32}},
    {7, {.ndim = 1, .n = {1 << 29}}},
    {3, {.ndim = 1, .n = {1000000000}, .order = WEFFT_TRANSPOSED}},
    {8, {.ndim = 1, .n = {1 << 30}, .order = WEFFT_CYCLIC}},
    {4, {.ndim = 1, .n = {1024}, .batch = 300000}},
    {7, {.ndim = 2, .n = {20000, 30000}}},
    {3, {.ndim = 3, .n = {100, 1000, 1000}, .order = WEFFT_TRANSPOSED}},
    {6, {.ndim = 3, .n = {1000, 1024, 700}, .grid = {3, 2}}},
    {63, {.ndim = 3, .n = {64, 64, 65536}, .grid = {63, 1}}},
    {64, {.ndim = 3, .n = {2048, 2048, 2048}}},
    {60, {.ndim = 1, .n = {INT64_C(1) << 34}}},
    {1, {.ndim = 1, .n = {INT64_C(1) << 32}}},
    {1, {.ndim = 1, .n = {INT64_C(1) << 33}, .precision = WEFFT_F32}},
    {4, {.ndim = 1, .n = {(INT64_C(1) << 20) * 17 * 31}}},
    {4, {.ndim = 2, .n = {2, 1 << 26}}},
    {8, {.ndim = 3, .n = {858, 1485, 864}}},
    {8, {.ndim = 3, .n = {1050, 1400, 1400}}},
    {16, {.ndim = 3, .n = {1000, 1024, 1024}}},
    {3, {.ndim = 2, .n = {10007, 20011}}},
    {1, {REAL(2048, 2048, 2048)}},
    {1, {REAL(700, 800, 2049), .order = WEFFT_TRANSPOSED}},
    {1, {REAL(5, 3, 1 << 26)}},
    {8, {REAL(858, 1485, 864)}},
    {7, {REAL(300, 200, 320)}}, /* one rank holds more on the way than at either end */
    {16, {REAL(1024, 1024, 1125), .grid = {4, 4}, .order = WEFFT_TRANSPOSED}},
    {12, {REAL(1200, 1200, 4094), .grid = {4, 3}}},
    {4, {.kind = WEFFT_R2R, .ndim = 2, .n = {30000, 16385}, .r2r = {WEFFT_DCT2, WEFFT_DCT1}}},
    {4, {.ndim = 2, .n = {8192, 8192}, .single_wire = true}}, /* in parts */
    {1, {REAL(1536, 1536, 1536), .modes = {1024, 1024, 1024}}},
    {8, {REAL(1536, 1536, 1536), .modes = {1024, 1024, 1024}, .order = WEFFT_TRANSPOSED}},
    {4, {.ndim = 3, .n = {768, 768, 768}, .modes = {512, 512, 512}}},
    {1, {.ndim = 3, .n = {1024, 1024, 1024}, .points = {512, 512, 512}}},
    {2, {REAL(1024, 1024, 1024), .points = {512, 512, 512}, .order = WEFFT_TRANSPOSED}},
};

START_TEST(large_problems_keep_to_the_bound)
{
    const int ranks = large[_i].ranks;
    for (int rank = ranks - 1; rank >= 0; rank -= (int)max64(1, ranks - 1)) {
        ck_assert_msg(plan_with_low_memory(large[_i].problem, rank, ranks) == WEFFT_OK, "%s",
                      error_text());
        if (ranks <= 16) ck_assert_int_le(kept_tables, 8L * MIB);
    }
}
END_TEST

START_TEST(what_cannot_is_refused_with_the_reason)
{
    static const struct {
        wefft_problem problem;
        const char *reason;
    } cases[] = {
        {{.ndim = 1, .n = {100000007}}, "prime factor above 31"},
        {{.ndim = 3, .n = {4, 5, 1 << 22}, .grid = {4, 1}}, "far larger than any box"},
        {{.ndim = 1, .n = {1 << 26}, .kind = WEFFT_R2C}, "the ranks share one axis"},
        {{.ndim = 2, .n = {4, 14348907}, .kind = WEFFT_R2C}, "a whole line"},
        {{.ndim = 2, .n = {8192, 8192}, .single_wire = true, .order = WEFFT_TRANSPOSED},
         "single_wire"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        ck_assert_msg(plan_with_low_memory(cases[i].problem, 0, 4) == WEFFT_UNSUPPORTED, "case %d",
                      i);
        ck_assert_msg(strstr(error_text(), cases[i].reason), "%s", error_text());
    }
    const wefft_problem uneven_pencils = {.ndim = 3, .n = {4, 6, 1 << 22}, .grid = {4, 2}};
    ck_assert_int_eq(plan_with_low_memory(uneven_pencils, 0, 8), WEFFT_UNSUPPORTED);
    ck_assert_msg(strstr(error_text(), "another grid may do"), "%s", error_text());
}
END_TEST

START_TEST(operators_keep_to_the_bound)
{
    static const struct {
        wefft_problem problem;
        wefft_pointwise pointwise;
        int ranks;
    } cases[] = {
        {{REAL(1024, 1024, 1024)}, {.side = WEFFT_OUTPUT}, 1},
        {{REAL(1024, 1024, 1024)}, {.side = WEFFT_OUTPUT}, 8},
        {{.ndim = 2, .n = {16384, 16384}}, {WEFFT_INPUT, 2, .outputs = 1}, 4},
        {{.ndim = 1, .n = {1 << 30}}, {.side = WEFFT_OUTPUT}, 4},
        {{REAL(128, 128, 128), .modes = {85, 85, 85}, .batch = 1024},
         {WEFFT_INPUT, 3, .outputs = 3},
         1},
    };
    wefft_problem problem = cases[_i].problem;
    wefft_pointwise pointwise = cases[_i].pointwise;
    struct machine machine;
    struct spec spec;
    struct schedule schedules[MOST_TASKS];
    problem.low_memory = true;
    pointwise.source = "";
    pointwise.function = "f";
    ck_assert(machine_open(&(wefft_machine){.ranks = cases[_i].ranks}, &machine) == WEFFT_OK);
    const struct kernel_config config = {WEFFT_F64, .tuning = tuning_default(false, WEFFT_F64)};
    wefft_status status = planner_specify(&problem, &pointwise, cases[_i].ranks, &spec);
    THEN(status, machine_schedule(&machine, config, &spec, schedules));
    ck_assert_msg(status == WEFFT_OK, "%s", error_text());
    check_bounds(&spec, &machine.context, schedules);
    const int64_t box =
        max64(spec_used_bytes(&spec, WEFFT_INPUT, 0), spec_used_bytes(&spec, WEFFT_OUTPUT, 0));
    const int64_t all = (int64_t)spec_box(&spec, WEFFT_INPUT, 0).bytes +
                        schedule_workspace_bytes(schedules) +
                        tables_bytes(&spec, 0, schedules, true);
    ck_assert_int_le(all - box, max64(32L * MIB, box * 3 / 100));
    planner_free_all(schedules);
    machine_close(&machine);
}
END_TEST

START_TEST(arrays_that_fill_a_gpu_take_few_passes)
{
    const wefft_problem problems[] = {
        {REAL(2048, 2048, 2048), .low_memory = true},
        {.ndim = 1, .n = {INT64_C(1) << 33}, .precision = WEFFT_F32, .low_memory = true}};
    const wefft_precision precision = problems[_i].precision;
    const uint8_t slot = 1;
    const struct rank_context context = {
        .ranks = 1, .config = {precision, tuning_default(false, precision)}, .slots = &slot};
    struct spec spec;
    struct schedule schedules[MOST_TASKS];
    ck_assert(planner_specify(&problems[_i], NULL, 1, &spec) == WEFFT_OK);
    ck_assert(limit_schedule_all(&spec, &context, (struct poll){0}, schedules) == WEFFT_OK);
    for (int task = 0; task < MOST_TASKS; task++)
        ck_assert_uint_le(schedules[task].steps.count, 4);
    planner_free_all(schedules);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, large_problems_keep_to_the_bound, 0, COUNT(large));
    tcase_add_test(tests, what_cannot_is_refused_with_the_reason);
    tcase_add_loop_test(tests, operators_keep_to_the_bound, 0, 5);
    tcase_add_loop_test(tests, arrays_that_fill_a_gpu_take_few_passes, 0, 2);
}

int main(void)
{
    return run_tests("budget", add_tests, true);
}
