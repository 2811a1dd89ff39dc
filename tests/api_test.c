/* Contexts, plans and boxes as a solver uses them. */
#include <stdlib.h>
#include <string.h>

#include "trial.h"

START_TEST(sub_communicators_work_side_by_side)
{
    const wefft_problem problem = {.ndim = 2, .n = {30, 28}, .order = WEFFT_TRANSPOSED};
    struct trial trial = {.problem = &problem};
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &trial.comm);
    REQUIRE_OK(wefft_context_create(trial.comm, NULL, &trial.context));
    REQUIRE_OK(wefft_plan_create(trial.context, &problem, &trial.plan));
    trial_run(&trial, WEFFT_FORWARD);
    wefft_context_destroy(trial.context);
    MPI_Comm_free(&trial.comm);
}
END_TEST

START_TEST(one_device_on_the_callers_queue)
{
    const wefft_problem problem = {.ndim = 1, .n = {1000}};
    struct trial trial = {.comm = MPI_COMM_SELF, .problem = &problem};
    REQUIRE_OK(wefft_context_create(MPI_COMM_SELF, wefft_context_queue(context), &trial.context));
    REQUIRE(wefft_context_queue(trial.context) == wefft_context_queue(context));
    REQUIRE_OK(wefft_plan_create(trial.context, &problem, &trial.plan));
    trial_run(&trial, WEFFT_BACKWARD);
    wefft_context_destroy(trial.context);
}
END_TEST

START_TEST(several_plans_alive_at_once)
{
    const wefft_problem problems[] = {{.ndim = 1, .n = {1000}},
                                      {.ndim = 2, .n = {30, 28}, .precision = WEFFT_F32},
                                      {.ndim = 2, .n = {19, 31}, .kind = WEFFT_TRANSPOSE}};
    struct trial trials[COUNT(problems)];
    for (int i = 0; i < COUNT(problems); i++) {
        trials[i] = (struct trial){MPI_COMM_WORLD, context, &problems[i], NULL, (enum memory)i};
        REQUIRE_OK(wefft_plan_create(context, &problems[i], &trials[i].plan));
    }
    for (int gone = 0; gone < COUNT(problems); gone++) {
        for (int i = gone; i < COUNT(problems); i++)
            trial_run(&trials[i], toss() ? WEFFT_FORWARD : WEFFT_BACKWARD);
        wefft_plan_destroy(trials[gone].plan);
    }
}
END_TEST

static wefft_box box_of(wefft_problem problem, wefft_side side)
{
    wefft_plan *plan = NULL;
    wefft_box box;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, side, &box));
    wefft_plan_destroy(plan);
    return box;
}

START_TEST(boxes_do_not_depend_on_batch_or_precision)
{
    const wefft_problem plain = {.ndim = 1, .n = {1000}, .order = WEFFT_TRANSPOSED};
    wefft_problem other = plain;
    other.batch = 5;
    other.precision = WEFFT_F32;
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        const wefft_box a = box_of(plain, side), b = box_of(other, side);
        REQUIRE(a.ndim == (side == WEFFT_INPUT ? 1 : 2) && b.ndim == a.ndim);
        REQUIRE(!memcmp(a.start, b.start, sizeof a.start) &&
                !memcmp(a.count, b.count, sizeof a.count));
        REQUIRE(!memcmp(a.step, b.step, sizeof a.step) &&
                !memcmp(a.stride, b.stride, sizeof a.stride));
    }
}
END_TEST

START_TEST(a_rank_that_owns_nothing_still_has_bytes_to_allocate)
{
    const wefft_box box = box_of((wefft_problem){.ndim = 2, .n = {1, 8}}, WEFFT_INPUT);
    REQUIRE(box.count[0] == (rank == 0) && box.bytes > 0);
}
END_TEST

START_TEST(structs_of_other_releases_are_understood)
{
    struct {
        wefft_problem problem;
        int64_t field_to_come;
    } newer = {{.ndim = 1, .n = {1000}}, 0};
    struct {
        wefft_box box;
        int64_t field_to_come;
    } boxes = {.field_to_come = 1};
    wefft_plan *plan = NULL;
    REQUIRE_OK(
        wefft_plan_create_sized(context, &newer.problem, sizeof newer, sizeof(wefft_box), &plan));
    REQUIRE_OK(wefft_plan_box_sized(plan, WEFFT_INPUT, &boxes.box, sizeof boxes));
    REQUIRE(boxes.box.ndim == 1 && boxes.field_to_come == 0);
    boxes.box.bytes = 7;
    REQUIRE_OK(wefft_plan_box_sized(plan, WEFFT_INPUT, &boxes.box, offsetof(wefft_box, bytes)));
    REQUIRE(boxes.box.bytes == 7);
    wefft_plan_destroy(plan);

    newer.field_to_come = 1;
    REQUIRE_FAILURE(
        wefft_plan_create_sized(context, &newer.problem, sizeof newer, sizeof(wefft_box), &plan),
        WEFFT_UNSUPPORTED, "does not know");
    newer.problem.batch = -1; /* past the end of an older struct, so never read */
    REQUIRE_OK(
        wefft_plan_create_sized(context, &newer.problem, offsetof(wefft_problem, batch), 0, &plan));
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(steps_have_names_and_times)
{
    const wefft_problem problem = {.ndim = 2, .n = {30, 28}, .in_place = true};
    double seconds[16] = {0};
    wefft_execution execution = {.direction = WEFFT_FORWARD, .step_seconds = seconds};
    wefft_plan *plan = NULL;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_buffer_create(context, 30UL * 28 * 16, &execution.src));
    execution.dst = execution.src;
    REQUIRE_OK(wefft_execute_with(plan, &execution));
    const size_t steps = wefft_plan_step_count(plan, WEFFT_FORWARD);
    REQUIRE(steps >= 2 && seconds[steps - 1] > 0 && seconds[steps] == 0);
    REQUIRE(rank > 0 || strstr(wefft_plan_step_name(plan, WEFFT_FORWARD, 0), "fft 28"));
    REQUIRE(!wefft_plan_step_name(plan, WEFFT_FORWARD, steps));
    wefft_buffer_destroy(context, execution.src);
    wefft_plan_destroy(plan);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sub_communicators_work_side_by_side);
    tcase_add_test(tests, one_device_on_the_callers_queue);
    tcase_add_test(tests, several_plans_alive_at_once);
    tcase_add_test(tests, boxes_do_not_depend_on_batch_or_precision);
    tcase_add_test(tests, a_rank_that_owns_nothing_still_has_bytes_to_allocate);
    tcase_add_test(tests, structs_of_other_releases_are_understood);
    tcase_add_test(tests, steps_have_names_and_times);
}
