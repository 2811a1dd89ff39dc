/* The workspace of plans on paper, and what it costs to make them. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "bounds.h"
#include "draw.h"
#include "plan/model/machine.h"
#include "problem/own_boxes.h"
#include "problem/summary.h"
#include "tuning/tile.h"

struct outcome {
    struct problem_text name;
    wefft_status status;
    int64_t workspace, box; /* the largest box */
    int64_t exchanges;      /* of both directions */
    double seconds, bytes;  /* that planning took, and that its schedules hold */
};

/* `own` is NULL, or the boxes of all ranks on both sides. */
static struct outcome plan_on(const wefft_problem *problem, wefft_machine given,
                              const struct box *own)
{
    struct machine machine;
    struct spec spec;
    struct schedule schedules[MOST_TASKS];
    struct outcome outcome = {0};
    const clock_t start = clock();
    ck_assert_int_eq(machine_open(&given, &machine), WEFFT_OK);
    struct rank_context *context = &machine.context;
    const struct kernel_config config = {problem->precision,
                                         .tuning = tuning_default(given.cpu, problem->precision)};
    ck_assert_msg(planner_specify(problem, NULL, given.ranks, &spec) == WEFFT_OK, "%s",
                  error_text());
    for (wefft_side side = WEFFT_INPUT; own && side <= WEFFT_OUTPUT; side++)
        ck_assert_int_eq(planner_adopt_boxes(&spec, side, own, given.rank), WEFFT_OK);
    outcome.status = machine_schedule(&machine, config, &spec, schedules);
    outcome.name = problem_summary(&spec.problem);
    outcome.seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    for (int i = 0; i < spec.tasks && outcome.status == WEFFT_OK; i++) {
        check_bounds(&spec, context, &schedules[i]);
        EACH (const struct step, step, schedules[i].steps)
            outcome.exchanges += step->kind == STEP_START;
        outcome.bytes +=
            (double)(LIST_BYTES(schedules[i].steps) + schedule_host_bytes(&schedules[i]));
        outcome.box = max64(outcome.box, (int64_t)spec_box(&spec, spec.task[i].source, 0).bytes);
    }
    outcome.workspace = schedule_workspace_bytes(schedules);
    planner_free_all(schedules);
    machine_close(&machine);
    return outcome;
}

/* Only the long run looks at the time. */
static void check_default(const wefft_problem *problem, wefft_machine machine,
                          const struct box *own)
{
    const struct outcome outcome = plan_on(problem, machine, own);
    ck_assert_msg(outcome.status == WEFFT_OK, "%s: %s", outcome.name.text, error_text());
    const bool slow = outcome.seconds > 1 && setting("TEST_EFFORT", 1) > 1;
    ck_assert_msg(
        outcome.workspace <= 3 * outcome.box + (32 << 20) && outcome.bytes <= 80e6 && !slow,
        "%s, rank %d of %d, %d to a node, GPU-aware %d: %.2f boxes, %.0f MB, %.2f s",
        outcome.name.text, machine.rank, machine.ranks, machine.ranks_per_node, machine.gpu_aware,
        (double)outcome.workspace / (double)outcome.box, outcome.bytes / 1e6, outcome.seconds);
}

START_TEST(shapes_that_would_idle_ranks)
{
    static const struct {
        wefft_problem problem;
        int ranks;
    } cases[] = {
        {{.ndim = 2, .n = {1 << 24, 4}}, 64},
        {{.ndim = 1, .n = {1024}, .batch = 1000000}, 256},
        {{.ndim = 3, .n = {1 << 22, 16, 16}, .kind = WEFFT_R2C}, 1024},
        {{.ndim = 1, .n = {1 << 24}, .kind = WEFFT_R2R, .r2r = {WEFFT_DCT2}}, 4},
        {{.ndim = 1,
          .n = {(1 << 28) + 1},
          .kind = WEFFT_R2R,
          .r2r = {WEFFT_DCT1},
          .in_place = true},
         1},
    };
    for (int i = 0; i < COUNT(cases); i++)
        check_default(&cases[i].problem, (wefft_machine){cases[i].ranks, 0, .gpu_aware = _i}, NULL);
}
END_TEST

START_TEST(bricks_of_an_uneven_cube)
{
    const wefft_problem problem = {.ndim = 3, .n = {258, 258, 258}};
    struct spec spec;
    struct box bricks[8];
    ck_assert_int_eq(planner_specify(&problem, NULL, COUNT(bricks), &spec), WEFFT_OK);
    for (int rank = 0; rank < COUNT(bricks); rank++) {
        const wefft_box box = {.ndim = 3,
                               .start = {INT64_C(129) * (rank / 4), INT64_C(129) * (rank / 2 % 2),
                                         INT64_C(129) * (rank % 2)},
                               .count = {129, 129, 129},
                               .stride = {INT64_C(129) * 129, 129, 1}};
        ck_assert_msg(own_box_read(&spec, WEFFT_INPUT, &box, &bricks[rank]) == WEFFT_OK, "%s",
                      error_text());
    }
    for (int rank = 0; rank < COUNT(bricks); rank++)
        check_default(&problem, (wefft_machine){COUNT(bricks), rank, .gpu_aware = _i}, bricks);
}
END_TEST

/* About 2^bits, with no prime factor above 13. */
static int64_t draw_about(int64_t bits)
{
    static const int64_t primes[] = {2, 2, 2, 2, 3, 3, 5, 5, 7, 11, 13};
    const int64_t kinds = draw(1, COUNT(primes));
    int64_t n = 1;
    while (3 * n < 2 * (INT64_C(1) << bits))
        n *= primes[draw(0, 16 * n < INT64_C(1) << bits ? kinds - 1 : min64(kinds - 1, 4))];
    return n;
}

/* From a few MiB to a few GiB for each rank. The lengths of type 1 are those of its DFT. */
static wefft_problem draw_problem(int ranks)
{
    wefft_problem problem = {.kind = (wefft_kind)draw(WEFFT_C2C, WEFFT_TRANSPOSE),
                             .precision = toss() ? WEFFT_F64 : WEFFT_F32,
                             .ndim = (int)draw(1, 4),
                             .in_place = toss()};
    int64_t bits = bit_length(ranks) + draw(18, 27);
    if (problem.kind == WEFFT_TRANSPOSE) problem.ndim = 2;
    if (draw(0, 2) == 0) problem.batch = draw(1, INT64_C(1) << draw(1, bits - 4));
    bits -= bit_length(problem.batch);
    for (int axis = 0; axis < problem.ndim; axis++) {
        const int64_t left = problem.ndim - axis, own = left == 1 ? bits
                                                        : toss()  ? bits / left
                                                                  : draw(0, bits);
        const wefft_r2r_kind kind =
            problem.kind == WEFFT_R2R ? (wefft_r2r_kind)draw(WEFFT_R2HC, WEFFT_DST4) : 0;
        problem.r2r[axis] = kind;
        problem.n[axis] = max64(1, draw_about(own) + (kind == WEFFT_DCT1) - (kind == WEFFT_DST1));
        bits -= own;
    }
    if (toss() && (problem.ndim > 1 || problem.kind == WEFFT_C2C)) problem.order = WEFFT_TRANSPOSED;
    return problem;
}

static wefft_machine draw_machine(int64_t most_bits)
{
    const int64_t bits = draw(0, most_bits);
    const int ranks = (int)(toss() ? INT64_C(1) << bits : draw(1, INT64_C(1) << bits));
    return (wefft_machine){ranks, toss() ? 0 : (int)draw(0, ranks - 1), 1 << draw(0, 3),
                           .gpu_aware = toss(), .cpu = draw(0, 7) == 0};
}

START_TEST(three_boxes_suffice)
{
    for (int64_t i = 0; i < 60 * setting("TEST_EFFORT", 1); i++) {
        const wefft_machine machine = draw_machine(12);
        const wefft_problem problem = draw_problem(machine.ranks);
        check_default(&problem, machine, NULL);
    }
}
END_TEST

/* Three buffers each hold a convolution, of complex values and a little over twice the length.
 * With several axes, a rank may also need one whole line of that. */
START_TEST(large_primes_have_a_bound_too)
{
    for (int64_t i = 0; i < 60 * setting("TEST_EFFORT", 1); i++) {
        const wefft_machine machine = draw_machine(9);
        wefft_problem problem = draw_problem(machine.ranks);
        int64_t line = 0;
        for (int axis = 0; axis < problem.ndim; axis++) {
            problem.n[axis] += draw(0, problem.n[axis] / 2);
            if (problem.ndim > 1)
                line = max64(line, problem.n[axis] * (problem.precision == WEFFT_F32 ? 8 : 16));
        }
        const struct outcome outcome = plan_on(&problem, machine, NULL);
        ck_assert_msg(outcome.status == WEFFT_OK &&
                          outcome.workspace <= 14 * outcome.box + 7 * line + (32 << 20),
                      "%s on %d ranks: %.2f boxes", outcome.name.text, machine.ranks,
                      (double)outcome.workspace / (double)outcome.box);
    }
}
END_TEST

static void check_least_limit(wefft_problem problem, wefft_machine machine)
{
    problem.workspace_limit = 1;
    struct outcome outcome = plan_on(&problem, machine, NULL);
    if (outcome.status != WEFFT_OK) {
        static const char words[] = "the least that would do is ";
        const char *least = strstr(error_text(), words);
        ck_assert_msg(outcome.status == WEFFT_UNSUPPORTED && least, "%s, rank %d of %d: %s",
                      outcome.name.text, machine.rank, machine.ranks, error_text());
        problem.workspace_limit = strtoll(least + strlen(words), NULL, 10);
        outcome = plan_on(&problem, machine, NULL);
    }
    ck_assert_msg(outcome.status == WEFFT_OK, "%s: %s", outcome.name.text, error_text());
    ck_assert_int_le(outcome.workspace, problem.workspace_limit);
}

START_TEST(a_limit_is_met_or_the_least_is_named)
{
    for (int64_t i = 0; i < 10 * setting("TEST_EFFORT", 1); i++) {
        const wefft_machine machine = draw_machine(i < 10 ? 4 : 7);
        check_least_limit(draw_problem(machine.ranks), machine);
    }
}
END_TEST

/* In these, the first part of a sweep needs less than the later ones. */
START_TEST(the_least_limit_is_that_of_all_parts)
{
    check_least_limit((wefft_problem){.ndim = 3, .n = {1024, 1024, 1024}},
                      (wefft_machine){32, .ranks_per_node = 4});
    check_least_limit((wefft_problem){WEFFT_C2C, WEFFT_F32, .ndim = 2, .n = {256, 512},
                                      .order = WEFFT_TRANSPOSED, .in_place = true},
                      (wefft_machine){18, .ranks_per_node = 2});
}
END_TEST

START_TEST(an_estimate_of_the_least_limit_is_called_so)
{
    const wefft_problem problem = {.ndim = 2, .n = {1 << 20, 1 << 20}, .workspace_limit = 1};
    ck_assert_int_eq(plan_on(&problem, (wefft_machine){.ranks = 5000}, NULL).status,
                     WEFFT_UNSUPPORTED);
    ck_assert_ptr_nonnull(strstr(error_text(), "is estimated at "));
}
END_TEST

/* Only with pairs over its unaligned rows does this line fit whole. */
START_TEST(slow_pairs_come_before_more_exchanges)
{
    const wefft_problem problem = {.kind = WEFFT_R2R,
                                   .ndim = 1,
                                   .n = {3 << 24},
                                   .r2r = {WEFFT_DST4},
                                   .in_place = true,
                                   .workspace_limit = 248 << 20};
    const struct outcome outcome =
        plan_on(&problem, (wefft_machine){.ranks = 10, .ranks_per_node = 8}, NULL);
    ck_assert_msg(outcome.status == WEFFT_OK, "%s", error_text());
    ck_assert_int_eq(outcome.exchanges, 6);
    ck_assert_int_le(outcome.workspace, problem.workspace_limit);
}
END_TEST

/* Planning fails if the rank, whose boxes are often empty, has not as many as the first. */
START_TEST(all_ranks_take_every_exchange_of_the_parts)
{
    for (int64_t i = 0; i < 300 * setting("TEST_EFFORT", 1); i++) {
        const int ranks = (int)draw(2, 7);
        wefft_problem problem = {.kind = (wefft_kind)draw(WEFFT_C2C, WEFFT_R2R),
                                 .ndim = (int)draw(2, 7),
                                 .order = toss() ? WEFFT_TRANSPOSED : WEFFT_NATURAL,
                                 .in_place = i % 4 != 0};
        for (int axis = 0; axis < problem.ndim; axis++)
            problem.n[axis] = draw(1, 5);
        if (problem.ndim > 2 && toss()) problem.grid[0] = 1;
        check_least_limit(problem, (wefft_machine){ranks, (int)draw(1, ranks - 1), 1 << draw(0, 3),
                                                   .gpu_aware = toss()});
    }
}
END_TEST

START_TEST(low_memory_takes_less_scratch_under_a_limit)
{
    const wefft_machine machine = {.ranks = 8, .ranks_per_node = 4};
    wefft_problem problem = {
        .kind = (wefft_kind)_i, .ndim = 3, .n = {1024, 1000, 1024}, .low_memory = true};
    problem.workspace_limit = plan_on(&problem, machine, NULL).workspace / 4;
    const struct outcome outcome = plan_on(&problem, machine, NULL);
    ck_assert_msg(outcome.status == WEFFT_OK, "%s", error_text());
    ck_assert(outcome.workspace > 0 && outcome.workspace <= problem.workspace_limit);
}
END_TEST

START_TEST(a_line_on_very_many_ranks)
{
    const wefft_problem problem = {.ndim = 1, .n = {INT64_C(1) << 40}};
    const struct outcome outcome = plan_on(&problem, (wefft_machine){.ranks = 100000}, NULL);
    ck_assert_int_eq(outcome.status, WEFFT_OK);
    ck_assert_double_le(outcome.bytes, 200e6);
}
END_TEST

/* This runs first, so the peak of the process is that of these plans. Only the long run looks at
 * the time. */
START_TEST(vast_problems_are_answered_at_small_cost)
{
    static const struct {
        wefft_problem problem;
        int ranks;
    } cases[] = {
        {{.kind = WEFFT_R2C, .ndim = 3, .n = {8192, 8192, 8192}, .workspace_limit = 100000000},
         40960},
        {{.kind = WEFFT_R2C, .ndim = 1, .n = {INT64_C(1) << 40}, .workspace_limit = 1}, 10000},
        {{.ndim = 1, .n = {INT64_C(1) << 46}, .low_memory = true}, 1},
        {{.kind = WEFFT_R2C, .ndim = 3, .n = {8192, 8192, 8192}, .low_memory = true}, 4096},
    };
    struct rusage usage;
    const struct outcome outcome =
        plan_on(&cases[_i].problem, (wefft_machine){.ranks = cases[_i].ranks}, NULL);
    ck_assert_msg(outcome.status == WEFFT_OK || outcome.status == WEFFT_UNSUPPORTED, "%s",
                  error_text());
    ck_assert_int_eq(getrusage(RUSAGE_SELF, &usage), 0);
    ck_assert_int_le(usage.ru_maxrss * 1024, 200000000);
    if (setting("TEST_EFFORT", 1) > 1) ck_assert_double_le(outcome.seconds, 2);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, vast_problems_are_answered_at_small_cost, 0, 4);
    tcase_add_loop_test(tests, shapes_that_would_idle_ranks, 0, 2);
    tcase_add_loop_test(tests, bricks_of_an_uneven_cube, 0, 2);
    tcase_add_test(tests, three_boxes_suffice);
    tcase_add_test(tests, large_primes_have_a_bound_too);
    tcase_add_test(tests, a_limit_is_met_or_the_least_is_named);
    tcase_add_test(tests, the_least_limit_is_that_of_all_parts);
    tcase_add_test(tests, an_estimate_of_the_least_limit_is_called_so);
    tcase_add_test(tests, slow_pairs_come_before_more_exchanges);
    tcase_add_test(tests, all_ranks_take_every_exchange_of_the_parts);
    tcase_add_loop_test(tests, low_memory_takes_less_scratch_under_a_limit, WEFFT_C2C,
                        WEFFT_R2R + 1);
    tcase_add_test(tests, a_line_on_very_many_ranks);
}

int main(void)
{
    return run_tests("workspace", add_tests, true);
}
