/* Properties of schedules, for more ranks and more elements than any test can run. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/integer.h"
#include "draw.h"
#include "plan/boxes.h"
#include "plan/problem.h"

struct planned {
    struct spec spec;
    struct schedule schedule;
    int rank;
};

/* Ranks are direct peers in groups of `node`. */
static struct planned plan_for(const wefft_problem *problem, wefft_direction direction, int rank,
                               int ranks, int node)
{
    struct planned planned = {.rank = rank};
    uint8_t *slots = calloc((size_t)ranks, 1);
    ck_assert_ptr_nonnull(slots);
    for (int peer = rank / node * node; peer < ranks && peer / node == rank / node; peer++)
        slots[peer] = (uint8_t)(1 + peer % node);
    const struct site site = {
        rank, ranks, {problem->precision, tuning_default(false, problem->precision), 0}, slots};
    wefft_status status = spec_create(problem, ranks, &planned.spec);
    THEN(status, spec_schedule(&planned.spec, direction, &site, &planned.schedule));
    free(slots);
    ck_assert_msg(status == WEFFT_OK, "%s", error_text());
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
        {{.ndim = 1, .n = {1 << 26}, .order = WEFFT_CYCLIC}, 1},
        {{.ndim = 2, .n = {8192, 8192}}, 2},
        {{.ndim = 2, .n = {8192, 8192}, .order = WEFFT_TRANSPOSED}, 1},
        {{.ndim = 3, .n = {512, 512, 512}, .order = WEFFT_TRANSPOSED}, 1},
        {{.ndim = 3, .n = {512, 512, 512}, .order = WEFFT_TRANSPOSED, .grid = {8, 8}}, 2},
        {{.ndim = 2, .n = {8192, 8192}, .kind = WEFFT_TRANSPOSE, .twiddle = true}, 1},
    };
    for (int i = 0; i < COUNT(cases); i++)
        ck_assert_int_eq(count_steps(&cases[i].problem, 64, STEP_EXCHANGE), cases[i].exchanges);
}
END_TEST

START_TEST(an_exchange_adds_no_pass_of_its_own)
{
    const wefft_problem problem = {.ndim = 2, .n = {8192, 8192}, .order = WEFFT_TRANSPOSED};
    ck_assert_int_eq(count_steps(&problem, 1, STEP_LOCAL), 3);
    ck_assert_int_eq(count_steps(&problem, 4, STEP_LOCAL), 2);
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

/* The highest address of a form, or with a `sign` of -1 the lowest. The edge of a ragged copy is
 * taken off where it is exact. */
static int64_t extreme_of(const struct nest *nest, const struct form *form, int sign)
{
    const int64_t minor = max64(1, nest->shape.minor);
    int64_t most = sign * form->origin +
                   max64(0, sign * form->line) * (nest->shape.length / minor - 1) +
                   max64(0, sign * nest->minor_stride) * (minor - 1);
    int64_t edge = nest->shape.length - 1;
    for (int i = 0; i < nest->shape.loops; i++) {
        const int64_t step = sign * form->loop[i], last = nest->first[i] + nest->count[i] - 1;
        most += max64(step * nest->first[i], step * last);
        edge += nest->form[FORM_EDGE].loop[i] * last;
    }
    if (nest->shape.ragged) most -= max64(0, sign * form->line) * max64(0, edge + 1 - nest->edge);
    return sign * most;
}

/* A guard or a split keeps a pass from some addresses, so it cannot be judged by its form. */
static bool stays_within(const struct nest *nest, enum form_name name, wefft_precision precision,
                         int64_t room)
{
    const bool loads = name == FORM_LOAD;
    const enum format format =
        (enum format)(loads ? nest->shape.load_format : nest->shape.store_format);
    if ((loads ? nest->shape.load_rides : nest->shape.store_rides) & (RIDE_GUARD | RIDE_SPLIT))
        return true;
    return extreme_of(nest, &nest->form[name], -1) >= 0 &&
           extreme_of(nest, &nest->form[name], 1) * format_bytes(format, precision) < room;
}

static void check_pieces(const struct step *step)
{
    int64_t packed = 0;
    EACH (const struct send, send, step->sends) {
        ck_assert(send->offset == packed && send->bytes > 0);
        ck_assert(send->first_pass + (size_t)((send->bytes - 1) / send->pass_bytes) <
                  step->passes.count);
        packed += send->bytes;
    }
    ck_assert(packed == step->outbox_bytes);
    EACH (const struct receive, receive, step->receives) {
        int64_t last = receive->region.offset, bytes = 1;
        for (int level = 0; level < receive->region.levels; level++) {
            last += (receive->region.count[level] - 1) * receive->region.stride[level];
            bytes *= receive->region.count[level];
        }
        ck_assert(receive->region.offset >= 0 && last < step->bytes && bytes == receive->bytes);
    }
}

static void check_buffers(const struct planned *planned, wefft_direction direction)
{
    const wefft_precision precision = planned->spec.problem.precision;
    int64_t room[BUFFER_COUNT];
    for (int buffer = 0; buffer < BUFFER_COUNT; buffer++)
        room[buffer] = planned->schedule.work_bytes[buffer];
    room[BUFFER_SRC] =
        (int64_t)spec_box(&planned->spec, source_side(direction), planned->rank).bytes;
    room[BUFFER_DST] =
        (int64_t)spec_box(&planned->spec, result_side(direction), planned->rank).bytes;

    EACH (const struct step, step, planned->schedule.steps) {
        ck_assert(step->bytes <= room[step->to] && step->outbox_bytes <= room[step->outbox]);
        ck_assert(step->to != step->from || step->may_overwrite || step->bytes == 0);
        ck_assert(step->outbox != step->from && step->outbox != step->to);
        ck_assert(step->to != BUFFER_SRC || planned->spec.problem.destroy_input);
        EACH (const struct pass, pass, step->passes) {
            const struct nest *nest = &pass->nest;
            ck_assert_msg(stays_within(nest, FORM_LOAD, precision, room[step->from]), "%s: %s",
                          problem_summary(&planned->spec.problem).text, step->name);
            ck_assert(nest->shape.scattered ||
                      stays_within(nest, FORM_STORE, precision, step->bytes));
        }
        check_pieces(step);
    }
}

static const struct step *next_exchange(const struct schedule *schedule, size_t *place)
{
    while (*place < schedule->steps.count)
        if (schedule->steps.at[(*place)++].kind == STEP_EXCHANGE)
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
        EACH (const struct send, send, out->sends)
            if (send->peer == receiver->rank) sent = scramble(sent + (uint64_t)send->bytes);
        EACH (const struct receive, receive, in->receives)
            if (receive->peer == sender->rank)
                received = scramble(received + (uint64_t)receive->bytes);
        ck_assert_uint_eq(sent, received);
    }
}

static void check_boxes_add_up(const struct spec *spec)
{
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        const struct patch one = layout_patch(&spec->side[side], (int)draw(0, spec->ranks - 1));
        int64_t all = 1, held = 0, shared = 0;
        for (int axis = 0; axis < AXES; axis++)
            all *= spec->side[side].n[axis];
        for (int rank = 0; rank < spec->ranks; rank++) {
            const struct patch patch = layout_patch(&spec->side[side], rank);
            const struct patch common = patch_within(&patch, &one);
            held += patch_volume(&patch);
            shared += patch_volume(&common);
        }
        ck_assert(held == all && shared == patch_volume(&one));
    }
}

static int64_t draw_large_smooth(int bits)
{
    int64_t n = 1;
    for (; bits > 0; bits -= 7)
        n *= draw_smooth(INT64_C(1) << min64(bits, 7));
    return n;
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
        }

        const wefft_direction direction = toss() ? WEFFT_FORWARD : WEFFT_BACKWARD;
        const int node = (int)draw(1, 8);
        struct planned a = plan_for(&problem, direction, (int)draw(0, ranks / 8), ranks, node);
        struct planned b = plan_for(&problem, direction, (int)draw(0, ranks - 1), ranks, node);
        check_boxes_add_up(&a.spec);
        check_buffers(&a, direction);
        check_buffers(&b, direction);
        check_sends_meet_receives(&a, &b);
        check_sends_meet_receives(&b, &a);
        schedule_free(&a.schedule);
        schedule_free(&b.schedule);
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
        expense.bytes = 0;
#define BYTES_OF(list) (double)((list).count * sizeof *(list).at)
        EACH (const struct step, step, planned.schedule.steps)
            expense.bytes += BYTES_OF(step->passes) + BYTES_OF(step->targets) +
                             BYTES_OF(step->sends) + BYTES_OF(step->receives);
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

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_order_takes_its_number_of_exchanges);
    tcase_add_test(tests, an_exchange_adds_no_pass_of_its_own);
    tcase_add_test(tests, indices_widen_past_31_bits);
    tcase_add_test(tests, random_problems_on_many_ranks);
    tcase_add_loop_test(tests, planning_grows_no_faster_than_the_ranks, 0, COUNT(vast));
}

int main(void)
{
    return run_tests("planner", add_tests, true);
}
