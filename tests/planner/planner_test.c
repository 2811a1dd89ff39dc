/* Properties of schedules, for more ranks and more elements than any test can run. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/integer.h"
#include "bounds.h"
#include "draw.h"
#include "plan/model/machine.h"
#include "plan/pass/digits.h"
#include "plan/planner.h"
#include "tuning/radices.h"
#include "tuning/wisdom.h"

struct planned {
    struct spec spec;
    struct schedule schedule;
    int rank;
};

/* Ranks are direct peers in groups of `node`. Those of even size have a GPU-aware MPI. */
static struct planned plan_for(const wefft_problem *problem, wefft_direction direction, int rank,
                               int ranks, int node)
{
    struct planned planned = {.rank = rank};
    struct machine machine;
    const wefft_machine given = {ranks, rank, node, .gpu_aware = node % 2 == 0};
    ck_assert_int_eq(machine_open(&given, &machine), WEFFT_OK);
    struct rank_context context = machine.context;
    context.config = (struct kernel_config){problem->precision,
                                            .tuning = tuning_default(false, problem->precision)};
    wefft_status status = planner_specify(problem, NULL, ranks, &planned.spec);
    THEN(status, plan_fastest(&planned.spec, direction, &context, &planned.schedule));
    ck_assert_msg(status == WEFFT_OK, "%s", error_text());
    check_bounds(&planned.spec, &context, &planned.schedule);
    machine_close(&machine);
    return planned;
}

static int count_steps(const wefft_problem *problem, int ranks, enum step_kind kind)
{
    struct planned planned = plan_for(problem, WEFFT_FORWARD, 0, ranks, 1);
    int count = 0;
    EACH (const struct step, step, planned.schedule.steps)
        count += step->kind == kind;
    schedule_free(&planned.schedule);
    return count;
}

START_TEST(each_order_takes_its_number_of_exchanges)
{
    static const struct {
        wefft_problem problem;
        int exchanges;
    } cases[] = {
        {{.ndim = 1, .n = {1 << 26}}, 3},
        {{.ndim = 1, .n = {1 << 26}, .order = WEFFT_TRANSPOSED}, 2},
        {{.ndim = 1, .n = {17L * 31 << 16}, .order = WEFFT_TRANSPOSED}, 2},
        {{.ndim = 1, .n = {1 << 26}, .order = WEFFT_CYCLIC}, 1},
        {{.ndim = 2, .n = {8192, 8192}}, 2},
        {{.ndim = 2, .n = {8192, 8192}, .order = WEFFT_TRANSPOSED}, 1},
        {{.ndim = 3, .n = {512, 512, 512}, .order = WEFFT_TRANSPOSED}, 1},
        {{.ndim = 3, .n = {512, 512, 512}, .order = WEFFT_TRANSPOSED, .grid = {8, 8}}, 2},
        {{.ndim = 2, .n = {8192, 8192}, .kind = WEFFT_TRANSPOSE, .twiddle = true}, 1},
        {{.ndim = 3, .n = {512, 512, 512}, .axis = {WEFFT_AXIS_SKIP}}, 0},
        {{.ndim = 3, .n = {512, 512, 512}, .axis = {WEFFT_AXIS_SKIP}, .order = WEFFT_TRANSPOSED},
         1},
        {{.ndim = 3,
          .n = {512, 512, 512},
          .axis = {WEFFT_AXIS_SKIP, WEFFT_AXIS_SKIP},
          .grid = {8, 8}},
         0},
        {{.ndim = 3, .n = {512, 512, 512}, .axis = {WEFFT_AXIS_SKIP}, .grid = {8, 8}}, 2},
    };
    for (int i = 0; i < COUNT(cases); i++)
        ck_assert_int_eq(count_steps(&cases[i].problem, 64, STEP_START), cases[i].exchanges);
}
END_TEST

static double bytes_exchanged(const wefft_problem *problem, wefft_direction direction, int ranks)
{
    double bytes = 0;
    for (int rank = 0; rank < ranks; rank++) {
        struct planned planned = plan_for(problem, direction, rank, ranks, 1);
        EACH (const struct step, step, planned.schedule.steps)
            EACH (const struct send, send, step->alltoall.sends)
                bytes += (double)send->bytes;
        schedule_free(&planned.schedule);
    }
    return bytes;
}

START_TEST(the_two_thirds_rule_sends_under_half_of_the_bytes)
{
    const wefft_direction direction = _i & 1 ? WEFFT_BACKWARD : WEFFT_FORWARD;
    const wefft_problem full = {.kind = _i & 2 ? WEFFT_R2C : WEFFT_C2C,
                                .ndim = 3,
                                .n = {512, 512, 512},
                                .order = _i & 4 ? WEFFT_TRANSPOSED : WEFFT_NATURAL};
    wefft_problem pruned = full;
    pruned.modes[0] = pruned.modes[1] = pruned.modes[2] = 341;
    const double all = bytes_exchanged(&full, direction, 8);
    ck_assert_double_gt(all, 0);
    ck_assert_double_le(bytes_exchanged(&pruned, direction, 8), 0.47 * all);
}
END_TEST

START_TEST(kept_modes_are_dealt_out_evenly)
{
    const wefft_problem problem = {.kind = _i & 1 ? WEFFT_R2C : WEFFT_C2C,
                                   .ndim = 3,
                                   .n = {1536, 1536, 1536},
                                   .modes = {1024, 1024, 1024},
                                   .order = _i & 2 ? WEFFT_TRANSPOSED : WEFFT_NATURAL,
                                   .grid = {8, 8}};
    const double mean = 1024.0 * 1024 * (_i & 1 ? 513 : 1024) / 64;
    struct spec spec;
    ck_assert_int_eq(planner_specify(&problem, NULL, 64, &spec), WEFFT_OK);
    for (int rank = 0; rank < 64; rank++) {
        const struct box local = layout_box(&spec.side[WEFFT_OUTPUT], rank);
        ck_assert_double_le((double)box_volume(&local), 1.05 * mean);
    }
}
END_TEST

/* The boxes follow from the grid, so these may never change. */
START_TEST(the_default_grid_is_slabs_unless_many_ranks_would_idle)
{
    static const struct {
        int side, ranks, asked[2], grid[2];
    } cases[] = {
        {1024, 1024, {0, 0}, {1024, 1}}, {1024, 1000, {0, 0}, {40, 25}}, {100, 16, {0, 0}, {16, 1}},
        {9, 4, {0, 0}, {4, 1}},          {1024, 4096, {0, 0}, {64, 64}}, {64, 12, {3, 0}, {3, 4}},
        {64, 12, {0, 2}, {6, 2}},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        const int64_t n = cases[i].side;
        const wefft_problem problem = {
            .ndim = 3, .n = {n, n, n}, .grid = {cases[i].asked[0], cases[i].asked[1]}};
        struct spec spec;
        ck_assert_int_eq(planner_specify(&problem, NULL, cases[i].ranks, &spec), WEFFT_OK);
        ck_assert_int_eq(spec.problem.grid[0], cases[i].grid[0]);
        ck_assert_int_eq(spec.problem.grid[1], cases[i].grid[1]);
    }
}
END_TEST

START_TEST(an_exchange_adds_no_pass_of_its_own)
{
    const wefft_problem problem = {.ndim = 2, .n = {8192, 8192}, .order = WEFFT_TRANSPOSED};
    ck_assert_int_eq(count_steps(&problem, 1, STEP_PASSES), 2);
    ck_assert_int_eq(count_steps(&problem, 4, STEP_PASSES), 1);
}
END_TEST

static bool only_moves(const struct step *step)
{
    EACH (const struct pass, pass, step->passes)
        if (pass->nest.shape.radix0 > 1 || pass->nest.shape.load.ops) return false;
    return step->kind == STEP_PASSES || (step->kind == STEP_START && !step->alltoall.from_source);
}

/* What is left has no transform on one side of an exchange, and pieces that are not runs there. */
START_TEST(passes_only_pack_or_unpack_where_they_must)
{
    static const struct {
        wefft_problem problem;
        int forward, backward;
    } cases[] = {
        {{.ndim = 3, .n = {512, 512, 512}, .order = WEFFT_TRANSPOSED}, 0, 0},
        {{.ndim = 3, .n = {500, 250, 120}, .order = WEFFT_TRANSPOSED, .batch = 3, .tuple = 2},
         0,
         0},
        {{.ndim = 3, .n = {512, 512, 512}, .order = WEFFT_TRANSPOSED, .grid = {4, 4}}, 0, 0},
        {{.ndim = 3, .n = {512, 512, 512}, .order = WEFFT_TRANSPOSED, .kind = WEFFT_R2C}, 0, 0},
        {{.ndim = 3,
          .n = {512, 512, 512},
          .order = WEFFT_TRANSPOSED,
          .kind = WEFFT_R2C,
          .grid = {4, 4}},
         0,
         0},
        {{.ndim = 3, .n = {512, 512, 512}}, 0, 0},
        {{.ndim = 2, .n = {8192, 8192}, .order = WEFFT_TRANSPOSED}, 0, 0},
        {{.ndim = 1, .n = {1 << 26}, .order = WEFFT_CYCLIC}, 0, 0},
        {{.ndim = 2, .n = {8192, 8192}}, 1, 1},
        {{.ndim = 1, .n = {1 << 26}}, 1, 1},
        {{.ndim = 1, .n = {1 << 26}, .order = WEFFT_TRANSPOSED}, 1, 1},
    };
    for (int i = 0; i < 2 * COUNT(cases); i++) {
        const bool forward = i % 2 == 0;
        const wefft_problem *problem = &cases[i / 2].problem;
        struct planned planned =
            plan_for(problem, forward ? WEFFT_FORWARD : WEFFT_BACKWARD, 5, 16, 2);
        int count = 0;
        EACH (const struct step, step, planned.schedule.steps) {
            count += only_moves(step);
            if (strcmp(step->name, "unpack") == 0) ck_assert_uint_eq(step->passes.count, 1);
        }
        ck_assert_msg(count == (forward ? cases[i / 2].forward : cases[i / 2].backward),
                      "case %d has %d", i / 2, count);
        if (problem->order == WEFFT_NATURAL) ck_assert(!only_moves(planned.schedule.steps.at));
        schedule_free(&planned.schedule);
    }
}
END_TEST

START_TEST(indices_widen_past_31_bits)
{
    for (int bits = 30; bits <= 40; bits += 10) {
        const wefft_problem problem = {
            .ndim = 1, .n = {INT64_C(1) << bits}, .order = WEFFT_TRANSPOSED};
        struct planned planned = plan_for(&problem, WEFFT_FORWARD, 4095, 4096, 1);
        int found = 0;
        EACH (const struct step, step, planned.schedule.steps)
            EACH (const struct pass, pass, step->passes)
                if (pass->nest.twiddle_order == problem.n[0]) {
                    ck_assert_int_eq(pass->nest.shape.wide, bits > 31);
                    found++;
                }
        ck_assert_int_gt(found, 0);
        schedule_free(&planned.schedule);
    }
}
END_TEST

/* Each rank's own indices fit 31 bits here, or nearly; those of the whole array do not. */
START_TEST(callbacks_are_told_of_arrays_past_32_bits)
{
    const wefft_problem problem = {.precision = WEFFT_F32,
                                   .ndim = 2,
                                   .n = {65536, 81920},
                                   .order = WEFFT_TRANSPOSED,
                                   .callback_source = "",
                                   .forward_load = "f",
                                   .forward_store = "g"};
    struct planned planned = plan_for(&problem, WEFFT_FORWARD, 0, 64, 1);
    int found = 0;
    EACH (const struct step, step, planned.schedule.steps)
        EACH (const struct pass, pass, step->passes)
            if (IS_CALLBACK(pass->nest.shape.load.kind) ||
                IS_CALLBACK(pass->nest.shape.store.kind)) {
                ck_assert(pass->nest.shape.wide);
                found++;
            }
    ck_assert_int_ge(found, 2);
    schedule_free(&planned.schedule);
}
END_TEST

/* The last mode of the last row lies at 2^31, one beyond the last that the pass transforms. */
START_TEST(a_join_reaches_its_last_mode)
{
    const wefft_problem problem = {
        .kind = WEFFT_R2C, .precision = WEFFT_F32, .ndim = 1, .n = {4}, .batch = 715827883};
    struct planned planned = plan_for(&problem, WEFFT_BACKWARD, 0, 1, 1);
    const struct shape *shape = &planned.schedule.steps.at->passes.at->nest.shape;
    ck_assert(shape->load.ops & OP_JOIN && shape->wide);
    schedule_free(&planned.schedule);
}
END_TEST

static const struct step *next_exchange(const struct schedule *schedule, size_t *place)
{
    while (*place < schedule->steps.count)
        if (schedule->steps.at[(*place)++].kind == STEP_START)
            return &schedule->steps.at[*place - 1];
    return NULL;
}

static void check_sends_meet_receives(const struct planned *sender, const struct planned *receiver)
{
    size_t places[2] = {0};
    for (;;) {
        const struct step *out = next_exchange(&sender->schedule, &places[0]);
        const struct step *in = next_exchange(&receiver->schedule, &places[1]);
        ck_assert(!out == !in);
        if (!out || !in) return;
        uint64_t sent = 0, received = 0; /* hashes of the sizes, in order */
        EACH (const struct send, send, out->alltoall.sends)
            if (send->peer == receiver->rank) sent = scramble(sent + (uint64_t)send->bytes);
        EACH (const struct receive, receive, in->alltoall.receives)
            if (receive->peer == sender->rank)
                received = scramble(received + (uint64_t)receive->bytes);
        ck_assert_uint_eq(sent, received);
    }
}

static void check_boxes_add_up(const struct spec *spec)
{
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        const struct box one = layout_box(&spec->side[side], (int)draw(0, spec->ranks - 1));
        int64_t all = 1, held = 0, shared = 0;
        for (int axis = 0; axis < AXES; axis++)
            all *= spec->side[side].n[axis];
        for (int rank = 0; rank < spec->ranks; rank++) {
            const struct box local = layout_box(&spec->side[side], rank);
            const struct box common = box_within(&local, &one);
            held += box_volume(&local);
            shared += box_volume(&common);
        }
        ck_assert(held == all && shared == box_volume(&one));
    }
}

static int64_t draw_large_smooth(int bits)
{
    int64_t n = 1;
    for (; bits > 0; bits -= 7)
        n *= draw_smooth(INT64_C(1) << min64(bits, 7));
    return n;
}

/* The last axis stays as the kind says. */
static void draw_axis(wefft_problem *problem, int axis)
{
    if (axis < problem->ndim - 1 && toss()) {
        problem->axis[axis] = toss() ? WEFFT_AXIS_SKIP : WEFFT_AXIS_R2R;
        problem->r2r[axis] = problem->axis[axis] == WEFFT_AXIS_R2R ? WEFFT_DCT2 : 0;
    }
    if (problem->axis[axis] == WEFFT_AXIS_SKIP) return;
    problem->modes[axis] = toss() ? 0 : draw(1, problem->n[axis]);
    problem->points[axis] = toss() ? 0 : draw(1, problem->n[axis]);
}

START_TEST(random_problems_on_many_ranks)
{
    for (int64_t i = 0; i < 150 * setting("TEST_EFFORT", 1); i++) {
        const int ranks = i % 75 == 0 ? 65536 : (int)draw(1, INT64_C(1) << draw(1, 12));
        wefft_problem problem = {.ndim = (int)draw(1, 4),
                                 .order = (wefft_order)draw(WEFFT_NATURAL, WEFFT_TRANSPOSED),
                                 .precision = (wefft_precision)draw(WEFFT_F64, WEFFT_F32),
                                 .batch = draw(1, 2),
                                 .in_place = toss(),
                                 .destroy_input = toss()};
        problem.kind = (wefft_kind)draw(WEFFT_C2C, problem.ndim == 2 ? WEFFT_TRANSPOSE : WEFFT_R2R);
        if (problem.ndim == 1 && problem.kind != WEFFT_C2C) problem.order = WEFFT_NATURAL;
        for (int axis = 0; axis < problem.ndim; axis++) {
            problem.n[axis] =
                draw_large_smooth((int)draw(1, 44 / problem.ndim)) + (draw(0, 5) == 0);
            problem.r2r[axis] =
                problem.kind == WEFFT_R2R ? (wefft_r2r_kind)draw(WEFFT_DCT3, WEFFT_DST4) : 0;
            if (i % 3 == 2 && problem.kind != WEFFT_TRANSPOSE) draw_axis(&problem, axis);
        }

        const wefft_direction direction = toss() ? WEFFT_FORWARD : WEFFT_BACKWARD;
        const int node = (int)draw(1, 8);
        struct planned a = plan_for(&problem, direction, (int)draw(0, ranks / 8), ranks, node);
        struct planned b = plan_for(&problem, direction, (int)draw(0, ranks - 1), ranks, node);
        check_boxes_add_up(&a.spec);
        check_sends_meet_receives(&a, &b);
        check_sends_meet_receives(&b, &a);
        schedule_free(&a.schedule);
        schedule_free(&b.schedule);
    }
}
END_TEST

/* Ranks choose a strategy by radices_suffice alone, so every tuning must live up to it. */
START_TEST(the_smallest_tunings_take_every_radix)
{
    static const int64_t primes[] = {2, 2, 2, 3, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31};
    const wefft_precision precision = (wefft_precision)(_i % 2);
    static const char *const classes[] = {"gpu", "cpu256", "cpu512"};
    struct kernel_config config = {.precision = precision};
    ck_assert_int_eq(tuning_parse(classes[_i / 2], precision, &config.tuning), WEFFT_OK);
    ck_assert_int_eq(
        tuning_parse("local_bytes=8192,max_items=1,max_radix=13", precision, &config.tuning),
        WEFFT_OK);
    for (int64_t i = 0; i < 300 * setting("TEST_EFFORT", 1); i++) {
        int64_t n = 1;
        for (const int64_t least = INT64_C(1) << draw(1, 32); n < least;)
            n *= primes[draw(0, COUNT_OF(primes) - 1)];
        ck_assert(radices_suffice(n));
        ck_assert_msg(isfinite(digits_choose(&config, n, toss()).cost), "%lld has no digits",
                      (long long)n);
    }
}
END_TEST

START_TEST(a_line_of_the_largest_radices_is_spread_evenly)
{
    const wefft_problem problem = {.ndim = 1, .n = {17L * 17 * 17 * 17 * 17}};
    for (int rank = 0; rank < 4; rank++) {
        struct planned planned = plan_for(&problem, WEFFT_FORWARD, rank, 4, 4);
        EACH (const struct step, step, planned.schedule.steps)
            EACH (const struct pass, pass, step->passes)
                ck_assert(pass->nest.lines * pass->nest.shape.length < problem.n[0] / 3);
        schedule_free(&planned.schedule);
    }
}
END_TEST

struct expense {
    double bytes, seconds;
};

static struct expense expense_of(const wefft_problem *problem, int ranks)
{
    struct expense expense = {.seconds = INFINITY};
    for (int attempt = 0; attempt < (setting("TEST_EFFORT", 1) > 1 ? 3 : 1); attempt++) {
        const clock_t start = clock();
        struct planned planned = plan_for(problem, WEFFT_FORWARD, 1, ranks, 4);
        expense.seconds = fmin(expense.seconds, (double)(clock() - start) / CLOCKS_PER_SEC);
        expense.bytes = (double)schedule_host_bytes(&planned.schedule);
        schedule_free(&planned.schedule);
    }
    return expense;
}

static const wefft_problem vast[] = {
    {.ndim = 1, .n = {INT64_C(1) << 44}},
    {.ndim = 2, .n = {1 << 22, 3 << 20}, .kind = WEFFT_R2C},
    {.ndim = 3, .n = {8192, 8192, 8192}},
};

/* With 64 times the ranks, quadratic growth would be 4096-fold. */
START_TEST(planning_grows_no_faster_than_the_ranks)
{
    const struct expense few = expense_of(&vast[_i], 1024), many = expense_of(&vast[_i], 65536);
    printf("1,024 and 65,536 ranks: %.2f and %.2f MB, %.4f and %.4f s\n", few.bytes / 1e6,
           many.bytes / 1e6, few.seconds, many.seconds);
    ck_assert(many.bytes <= 65 * few.bytes);
    if (setting("TEST_EFFORT", 1) > 1) ck_assert(many.seconds <= 4 * 64 * few.seconds);
}
END_TEST

/* A stored entry is found by its key, so no word of one may change. */
START_TEST(wisdom_keys_stay_those_of_version_1)
{
    static const wefft_box box;
    static const struct {
        wefft_problem problem;
        const char *key;
    } cases[] = {
        {{.ndim = 1,
          .n = {64},
          .order = WEFFT_CYCLIC,
          .single_wire = true,
          .output_format = WEFFT_PLANAR},
         "A GPU | 4 | c2c 64, double, cyclic order, single wire, out of place, formats 0 1"},
        {{.kind = WEFFT_R2R,
          .ndim = 3,
          .n = {8, 9, 10},
          .batch = 2,
          .tuple = 3,
          .outer_batch = {5, 1, 7},
          .grid = {2, 2},
          .order = WEFFT_TRANSPOSED,
          .r2r = {WEFFT_DHT, WEFFT_DCT2, WEFFT_DST4}},
         "A GPU | 4 | r2r 8x9x10, batch 2, tuples of 3, double, transposed order, 2x2 pencils, out "
         "of place, kinds 2 5 10, outer batch 5, outer batch 7, formats 2 2"},
        {{.kind = WEFFT_TRANSPOSE,
          .precision = WEFFT_F32,
          .ndim = 2,
          .n = {6, 7},
          .twiddle = true,
          .low_memory = true},
         "A GPU | 4 | transpose 6x7, single, twiddled, in place, low memory"},
        {{.kind = WEFFT_R2C, .ndim = 2, .n = {6, 7}, .input_box = &box},
         "A GPU | 4 | r2c 6x7, double, natural order, out of place, formats 2 0"},
        {{.ndim = 3,
          .n = {6, 7, 8},
          .axis = {0, WEFFT_AXIS_R2R, WEFFT_AXIS_SKIP},
          .r2r = {0, WEFFT_DCT2},
          .modes = {4},
          .points = {0, 5},
          .grid = {4, 1}},
         "A GPU | 4 | c2c 6x7x8, axes fourier r2r skip, modes 4x7x8, points 6x5x8, double, natural "
         "order, out of place, kinds 0 5 0"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        struct spec spec;
        ck_assert_int_eq(planner_specify(&cases[i].problem, NULL, 4, &spec), WEFFT_OK);
        const struct wisdom_entry key = wisdom_key("A GPU", &spec);
        ck_assert_str_eq(key.key, cases[i].key);
    }
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_order_takes_its_number_of_exchanges);
    tcase_add_loop_test(tests, the_two_thirds_rule_sends_under_half_of_the_bytes, 0, 8);
    tcase_add_loop_test(tests, kept_modes_are_dealt_out_evenly, 0, 4);
    tcase_add_test(tests, the_default_grid_is_slabs_unless_many_ranks_would_idle);
    tcase_add_test(tests, an_exchange_adds_no_pass_of_its_own);
    tcase_add_test(tests, passes_only_pack_or_unpack_where_they_must);
    tcase_add_test(tests, indices_widen_past_31_bits);
    tcase_add_test(tests, callbacks_are_told_of_arrays_past_32_bits);
    tcase_add_test(tests, a_join_reaches_its_last_mode);
    tcase_add_test(tests, random_problems_on_many_ranks);
    tcase_add_loop_test(tests, the_smallest_tunings_take_every_radix, 0, 6);
    tcase_add_test(tests, a_line_of_the_largest_radices_is_spread_evenly);
    tcase_add_loop_test(tests, planning_grows_no_faster_than_the_ranks, 0, COUNT(vast));
    tcase_add_test(tests, wisdom_keys_stay_those_of_version_1);
}

int main(void)
{
    return run_tests("planner", add_tests, true);
}
