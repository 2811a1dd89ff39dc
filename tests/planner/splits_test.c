/* Plans whose exchanges overlap their passes, on machines that no test can run on. */
#include <math.h>
#include <stdlib.h>

#include "base/integer.h"
#include "bounds.h"
#include "draw.h"
#include "plan/model/machine.h"
#include "problem/summary.h"

enum { MOST_RANKS = 8 };

struct planned {
    struct machine machine;
    struct spec spec;
    struct schedule schedules[MOST_TASKS];
};

static const wefft_pointwise cross = {WEFFT_INPUT, 6, 3, "", .function = "f"};

static wefft_problem cube(int64_t n, bool for_cross)
{
    const int64_t modes = for_cross ? (n - 1) / 3 * 2 + 1 : 0;
    return (wefft_problem){.kind = for_cross ? WEFFT_R2C : WEFFT_C2C,
                           .ndim = 3,
                           .n = {n, n, n},
                           .modes = {modes, modes, modes},
                           .order = WEFFT_TRANSPOSED};
}

static void plan(const wefft_problem *problem, const wefft_pointwise *pointwise,
                 wefft_machine given, int parts, struct planned *planned)
{
    struct kernel_config config = {problem->precision,
                                   .tuning = tuning_default(given.cpu, problem->precision)};
    config.tuning.parts = parts;
    wefft_status status = machine_open(&given, &planned->machine);
    THEN(status, planner_specify(problem, pointwise, given.ranks, &planned->spec));
    THEN(status, machine_schedule(&planned->machine, config, &planned->spec, planned->schedules));
    ck_assert_msg(status == WEFFT_OK, "%s: %s", problem_summary(problem).text, error_text());
    struct rank_context context = planned->machine.context;
    if (planned->schedules->overlaps) context = rank_context_overlapping(context);
    for (int task = 0; task < planned->spec.tasks; task++)
        check_bounds(&planned->spec, &context, &planned->schedules[task]);
}

static void forget(struct planned *planned)
{
    planner_free_all(planned->schedules);
    machine_close(&planned->machine);
}

static int count_exchanges(const struct schedule *schedule)
{
    int count = 0;
    EACH (const struct step, step, schedule->steps)
        count += step->kind == STEP_START && !step->resumes;
    return count;
}

static struct timeline predict(const struct planned *planned, int task)
{
    struct timeline timeline = machine_timeline(&planned->machine);
    ck_assert_int_eq(timeline_add_all(&timeline, &planned->schedules[task]), WEFFT_OK);
    return timeline;
}

static double longest_of(const struct timeline *timeline)
{
    return fmax(timeline->pass_seconds, fmax(timeline->link_seconds[0], timeline->link_seconds[1]));
}

/* Under CUDA and under OpenCL, with the default rates. */
START_TEST(eight_gpus_hide_the_shorter_of_link_and_passes)
{
    const struct {
        wefft_problem problem;
        const wefft_pointwise *pointwise;
    } cases[] = {
        {cube(1024, false), NULL},
        {cube(1024, true), &cross},
        {{.ndim = 3, .n = {512, 512, 512}, .batch = 8, .order = WEFFT_TRANSPOSED}, NULL},
        {{.ndim = 3, .n = {1024, 1024, 1024}, .grid = {4, 2}, .order = WEFFT_TRANSPOSED}, NULL},
        {{.ndim = 2, .n = {32768, 32768}, .order = WEFFT_TRANSPOSED}, NULL},
        {{.ndim = 1, .n = {1 << 30}, .order = WEFFT_TRANSPOSED}, NULL},
        {{.ndim = 1, .n = {1 << 30}}, NULL},
        {{.kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {32768, 32768}}, NULL},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        struct planned planned;
        plan(&cases[i].problem, cases[i].pointwise,
             (wefft_machine){8, .ranks_per_node = 8, .peer_copies = _i}, 0, &planned);
        for (int task = 0; task < planned.spec.tasks; task++) {
            const struct timeline timeline = predict(&planned, task);
            const double ratio = timeline.device / longest_of(&timeline);
            ck_assert_msg(ratio >= 1 && ratio <= 1.3, "case %d takes %.2f", i, ratio);
        }
        forget(&planned);
    }
}
END_TEST

/* The first exchange stays within the nodes, and takes as long as the second. */
START_TEST(pencils_keep_both_links_busy)
{
    wefft_problem problem = cube(1024, false);
    struct planned planned;
    problem.grid[0] = problem.grid[1] = 4;
    plan(&problem, NULL, (wefft_machine){16, 0, 4, .node_rate = 25e9, .gpu_aware = true}, 0,
         &planned);
    const struct timeline timeline = predict(&planned, 0);
    ck_assert_double_gt(fmin(timeline.link_seconds[0], timeline.link_seconds[1]),
                        0.9 * longest_of(&timeline));
    ck_assert_double_le(timeline.device, 1.3 * longest_of(&timeline));
    forget(&planned);
}
END_TEST

START_TEST(the_rates_decide_the_number_of_parts)
{
    const struct {
        int64_t side;
        wefft_machine machine;
        bool overlaps;
    } cases[] = {
        {1024, {8, .ranks_per_node = 8}, true},
        {64, {8, .ranks_per_node = 8}, false},
        {1024, {8, .ranks_per_node = 8, .one_gpu = true}, false},
        {1024, {8, .ranks_per_node = 8, .latency = 1e-3}, false},
        {256, {2, .cpu = true, .network_rate = 0.4e9}, true},
        {256, {2, .cpu = true, .network_rate = 2e9}, false}, /* the core does the sending */
        {256, {2, .cpu = true, .device_rate = 38e9, .network_rate = 1.1e9}, true},
        {256, {2, .cpu = true, .device_rate = 38e9, .network_rate = 4.5e9}, false},
        {256, {2, .ranks_per_node = 2, .cpu = true}, false},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        const wefft_problem problem = cube(cases[i].side, false);
        struct planned planned;
        plan(&problem, NULL, cases[i].machine, 0, &planned);
        ck_assert_msg(planned.schedules->overlaps == cases[i].overlaps, "case %d", i);
        forget(&planned);
    }
}
END_TEST

/* A timing chooses that size, so it may differ from one job to the next. */
START_TEST(the_size_of_packets_does_not_change_the_parts)
{
    const wefft_problem problem = cube(256 << _i, false);
    struct planned chunks, packets;
    plan(&problem, NULL, (wefft_machine){.ranks = 2}, 0, &chunks);
    plan(&problem, NULL, (wefft_machine){.ranks = 2, .packet_bytes = 60 << 10}, 0, &packets);
    ck_assert_int_gt(chunks.schedules->split, 1);
    ck_assert_int_eq(packets.schedules->split, chunks.schedules->split);
    forget(&chunks);
    forget(&packets);
}
END_TEST

static double predict_all(const wefft_problem *problem, const wefft_pointwise *pointwise,
                          wefft_machine machine, int parts)
{
    struct planned planned;
    double seconds = 0;
    plan(problem, pointwise, machine, parts, &planned);
    for (int task = 0; task < planned.spec.tasks; task++)
        seconds += predict(&planned, task).device;
    forget(&planned);
    return seconds;
}

/* A rough estimate would split each of these. But stores into peers overlap the link already, and a
 * thin array is dealt out to far more peers than its grid has in a row. */
START_TEST(parts_are_not_taken_where_they_would_lose)
{
    const struct {
        wefft_problem problem;
        wefft_machine machine;
    } cases[] = {
        {{WEFFT_TRANSPOSE, WEFFT_F32, .ndim = 2, .n = {11284, 80}, .batch = 16},
         {2, .ranks_per_node = 2}},
        {{WEFFT_R2C, WEFFT_F64, .ndim = 3, .n = {324, 520, 600}}, {5, .ranks_per_node = 5}},
        {{WEFFT_C2C, WEFFT_F32, .ndim = 1, .n = {144000000}, .order = WEFFT_TRANSPOSED},
         {8, .ranks_per_node = 8}},
        {{WEFFT_R2C, WEFFT_F32, .ndim = 3, .n = {746496, 2, 4}, .batch = 4527, .in_place = true},
         {2048, .ranks_per_node = 4}},
    };
    ck_assert_double_le(predict_all(&cases[_i].problem, NULL, cases[_i].machine, 0),
                        predict_all(&cases[_i].problem, NULL, cases[_i].machine, 1));
}
END_TEST

/* An operator's function may be slow, so its parts may cost a tenth on paper. */
START_TEST(random_problems_lose_nothing_by_their_parts)
{
    int gains = 0;
    const int64_t turns = 24 * setting("TEST_EFFORT", 1);
    for (int64_t turn = 0; turn < turns; turn++) {
        const wefft_machine machine = {1 << draw(1, 5), .ranks_per_node = 8, .gpu_aware = true,
                                       .peer_copies = toss()};
        const wefft_pointwise *pointwise = turn % 4 == 0 ? &cross : NULL;
        wefft_problem problem = cube(INT64_C(32) * draw(8, 32), pointwise != NULL);
        if (toss()) problem.order = WEFFT_NATURAL;
        const double ratio = predict_all(&problem, pointwise, machine, 0) /
                             predict_all(&problem, pointwise, machine, 1);
        ck_assert_msg(ratio <= (pointwise ? 1.1 : 1), "%s on %d ranks: %.2f",
                      problem_summary(&problem).text, machine.ranks, ratio);
        gains += ratio < 0.9;
    }
    ck_assert_int_gt(gains, 0);
}
END_TEST

START_TEST(all_fields_travel_together)
{
    for (int64_t side = 32; side <= 1024; side *= 2) {
        const wefft_problem problem = cube(side, true);
        struct planned planned;
        plan(&problem, &cross, (wefft_machine){4, .ranks_per_node = 4, .one_gpu = _i}, 0, &planned);
        ck_assert_int_eq(count_exchanges(planned.schedules), 2);
        forget(&planned);
    }
}
END_TEST

START_TEST(parts_under_a_limit_overlap_too)
{
    wefft_problem problem = cube(1024, _i);
    struct planned planned;
    problem.workspace_limit = _i ? INT64_C(5) << 30 : INT64_C(2) << 30;
    plan(&problem, _i ? &cross : NULL, (wefft_machine){8, .ranks_per_node = 8, .peer_copies = true},
         0, &planned);
    ck_assert(planned.schedules->overlaps && count_exchanges(planned.schedules) > 2);
    ck_assert_int_le(schedule_workspace_bytes(planned.schedules), problem.workspace_limit);
    forget(&planned);
}
END_TEST

/* Each start's sends must meet the same start's receives, in order. */
static void check_pieces_meet(const struct schedule *sender, int from,
                              const struct schedule *receiver, int to)
{
    const struct step *in = receiver->steps.at;
    EACH (const struct step, out, sender->steps) {
        if (out->kind != STEP_START && out->kind != STEP_WAIT) continue;
        while (in->kind != STEP_START && in->kind != STEP_WAIT)
            in++;
        uint64_t sent = 0, received = 0;
        EACH (const struct send, send, out->alltoall.sends)
            if (send->peer == to) sent = scramble(sent + (uint64_t)send->bytes);
        EACH (const struct receive, receive, in->alltoall.receives)
            if (receive->peer == from) received = scramble(received + (uint64_t)receive->bytes);
        if (out->kind != in->kind || out->resumes != in->resumes || sent != received)
            ck_abort_msg("ranks %d and %d differ at \"%s\"", from, to, out->name);
        in++;
    }
}

START_TEST(all_ranks_split_alike)
{
    static struct planned planned[MOST_RANKS];
    int split = 0;
    const int64_t turns = 40 * setting("TEST_EFFORT", 1);
    for (int64_t turn = 0; turn < turns; turn++) {
        wefft_machine given = {(int)draw(2, MOST_RANKS), .ranks_per_node = (int)draw(1, 4),
                               .cpu = turn % 4 > 0, .gpu_aware = toss()};
        wefft_problem problem = {.kind = toss() ? WEFFT_R2C : WEFFT_C2C,
                                 .ndim = (int)draw(1, 3),
                                 .batch = toss() ? 1 : draw(1, 9),
                                 .in_place = toss()};
        const bool is_operator = draw(0, 2) == 0;
        const int parts = (int)draw(2, turn % 8 == 1 ? MOST_SPLIT_PARTS : 5);
        for (int axis = 0; axis < problem.ndim; axis++)
            problem.n[axis] = draw_smooth(INT64_C(1) << 18 / problem.ndim);
        if (problem.ndim > 1 && toss()) problem.order = WEFFT_TRANSPOSED;
        if (problem.ndim == 3 && given.ranks % 2 == 0 && toss()) problem.grid[1] = 2;
        problem.in_place &= !is_operator;
        for (given.rank = 0; given.rank < given.ranks; given.rank++)
            plan(&problem, is_operator ? &cross : NULL, given, parts, &planned[given.rank]);
        for (int pair = 0; pair < given.ranks * given.ranks * planned->spec.tasks; pair++) {
            const int from = pair % given.ranks, to = pair / given.ranks % given.ranks,
                      task = pair / given.ranks / given.ranks;
            check_pieces_meet(&planned[from].schedules[task], from, &planned[to].schedules[task],
                              to);
        }
        split += planned->schedules->split == parts;
        for (int rank = 0; rank < given.ranks; rank++)
            forget(&planned[rank]);
    }
    ck_assert_int_gt(split, turns * 3 / 4);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, eight_gpus_hide_the_shorter_of_link_and_passes, 0, 2);
    tcase_add_test(tests, pencils_keep_both_links_busy);
    tcase_add_test(tests, the_rates_decide_the_number_of_parts);
    tcase_add_loop_test(tests, the_size_of_packets_does_not_change_the_parts, 0, 2);
    tcase_add_loop_test(tests, parts_are_not_taken_where_they_would_lose, 0, 4);
    tcase_add_test(tests, random_problems_lose_nothing_by_their_parts);
    tcase_add_loop_test(tests, all_fields_travel_together, 0, 2);
    tcase_add_loop_test(tests, parts_under_a_limit_overlap_too, 0, 2);
    tcase_add_test(tests, all_ranks_split_alike);
}

int main(void)
{
    return run_tests("splits", add_tests, true);
}
