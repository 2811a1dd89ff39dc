/* Contexts, plans and boxes as a solver uses them. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plan/schedule/traffic.h"
#include "trial.h"

int thread_level = MPI_THREAD_FUNNELED;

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
        trials[i] = (struct trial){MPI_COMM_WORLD, context, &problems[i], NULL, (enum placement)i};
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
    REQUIRE(wefft_plan_step_count(plan, (wefft_direction)0) == 0);
    REQUIRE(steps >= 2 && seconds[steps - 1] > 0 && seconds[steps] == 0);
    REQUIRE(rank > 0 || strstr(wefft_plan_step_name(plan, WEFFT_FORWARD, 0), "fft 28"));
    REQUIRE(!wefft_plan_step_name(plan, WEFFT_FORWARD, steps));
    wefft_buffer_destroy(context, execution.src);
    wefft_plan_destroy(plan);
}
END_TEST

enum { FIELD = 2 * 30 * 28 }; /* doubles that hold any box of the next two tests */

/* Collective. Draws `input`, and finds its transform with a plan that has nothing special. */
static void find_plain_result(wefft_problem problem, double input[FIELD], double result[FIELD])
{
    wefft_plan *plan = NULL;
    for (int i = 0; i < FIELD; i++)
        input[i] = (double)(draw(-99, 99) + rank);
    memset(result, 0, FIELD * sizeof *result);
    problem.caller_workspace = false;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_execute_host(plan, WEFFT_FORWARD, input, result));
    wefft_plan_destroy(plan);
}

static bool equal(const double *a, const double *b, size_t bytes)
{
    return memcmp((const char *)a, (const char *)b, bytes) == 0;
}

static void *open_gate_later(void *gate)
{
    usleep(100000 * (useconds_t)(1 + is_culprit()));
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

/* Another queue reads `dst` and fills `src` behind a gate, and later reads the result. Only events
 * order it with wefft's. Several ranks wait within the call, so there a thread opens the gate. */
START_TEST(events_order_an_execution_with_another_queue)
{
    const wefft_problem problem = {.ndim = 2, .n = {30, 28}, .order = WEFFT_TRANSPOSED};
    double zeros[FIELD] = {0}, input[FIELD], wanted[FIELD], early[FIELD], late[FIELD];
    cl_event gate = clCreateUserEvent(opencl_context(context), NULL), waits[2] = {0}, done = NULL;
    cl_command_queue other =
        clCreateCommandQueue(opencl_context(context), opencl_device(context), 0, NULL);
    wefft_execution execution = {.direction = WEFFT_FORWARD,
                                 .src = buffer_with(context, zeros, sizeof zeros),
                                 .wait_count = 2,
                                 .wait_list = waits,
                                 .done = &done};
    wefft_plan *plan = NULL;
    find_plain_result(problem, input, wanted);
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_buffer_create(context, sizeof zeros, &execution.dst));
    write_buffer(context, execution.dst, zeros, sizeof zeros);

    clEnqueueReadBuffer(other, execution.dst, CL_FALSE, 0, sizeof early, early, 1, &gate, waits);
    clEnqueueWriteBuffer(other, execution.src, CL_FALSE, 0, sizeof input, input, 0, NULL,
                         waits + 1);
    clFlush(other);
    if (ranks > 1) {
        pthread_t opener = pthread_self();
        REQUIRE(pthread_create(&opener, NULL, open_gate_later, gate) == 0);
        REQUIRE_OK(wefft_execute_with(plan, &execution));
        pthread_join(opener, NULL);
    } else {
        cl_int state = CL_COMPLETE;
        REQUIRE_OK(wefft_execute_with(plan, &execution));
        clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        open_gate_later(gate);
        REQUIRE(state > CL_COMPLETE);
    }
    REQUIRE(clEnqueueReadBuffer(other, execution.dst, CL_TRUE, 0, sizeof late, late, 1, &done,
                                NULL) == CL_SUCCESS);
    REQUIRE(equal(early, zeros, sizeof zeros));
    REQUIRE(equal(late, wanted, box_of(problem, WEFFT_OUTPUT).bytes));

    const cl_event events[] = {gate, waits[0], waits[1], done};
    for (int i = 0; i < COUNT(events); i++)
        clReleaseEvent(events[i]);
    clReleaseCommandQueue(other);
    clReleaseMemObject(execution.src);
    wefft_buffer_destroy(context, execution.dst);
    wefft_plan_destroy(plan);
}
END_TEST

/* The executions follow one another without a wait, in just as much room as the plans ask for. */
START_TEST(two_plans_share_one_workspace)
{
    const wefft_problem problems[2] = {
        {.ndim = 2, .n = {30, 28}, .in_place = true, .caller_workspace = true},
        {.ndim = 1, .n = {149}, .in_place = true, .caller_workspace = true}};
    const size_t offset = 256 * (size_t)rank;
    double input[FIELD], wanted[2][FIELD], result[FIELD];
    wefft_plan *plans[2] = {0};
    cl_mem arrays[4], workspace = NULL;
    size_t bytes = 0;
    for (int i = 0; i < 2; i++) {
        wefft_problem apart = problems[i];
        apart.in_place = false;
        find_plain_result(apart, input, wanted[i]);
        arrays[i] = buffer_with(context, input, sizeof input);
        arrays[i + 2] = buffer_with(context, input, sizeof input);
        REQUIRE_OK(wefft_plan_create(context, &problems[i], &plans[i]));
        const size_t needed = wefft_plan_workspace_bytes(plans[i]);
        bytes = needed > bytes ? needed : bytes;
    }
    REQUIRE_OK(wefft_buffer_create(context, offset + bytes, &workspace));
    for (int i = 0; i < COUNT(arrays); i++)
        REQUIRE_OK(
            wefft_execute_with(plans[i % 2], &(wefft_execution){.direction = WEFFT_FORWARD,
                                                                .src = arrays[i],
                                                                .dst = arrays[i],
                                                                .workspace = workspace,
                                                                .workspace_offset = offset}));
    for (int i = 0; i < COUNT(arrays); i++) {
        read_buffer(context, arrays[i], result, sizeof result);
        REQUIRE(equal(result, wanted[i % 2], box_of(problems[i % 2], WEFFT_OUTPUT).bytes));
        clReleaseMemObject(arrays[i]);
    }
    wefft_buffer_destroy(context, workspace);
    wefft_plan_destroy(plans[0]);
    wefft_plan_destroy(plans[1]);
}
END_TEST

static double device_rate_of_a_new_context(void)
{
    wefft_context *fresh = NULL;
    wefft_machine machine;
    REQUIRE_OK(wefft_context_create(MPI_COMM_WORLD, NULL, &fresh));
    REQUIRE_OK(wefft_context_machine(fresh, &machine));
    wefft_context_destroy(fresh);
    return machine.device_rate;
}

/* With a typical core's rate, the plans of a faster one would leave a slow link unhidden. */
START_TEST(cpus_on_several_nodes_measure_a_core)
{
    wefft_machine machine;
    REQUIRE_OK(wefft_context_machine(context, &machine));
    if (!machine.cpu || machine.ranks_per_node == machine.ranks) {
        REQUIRE(machine.device_rate == 0);
        return;
    }
    char usual[PATH_MAX], empty[PATH_MAX];
    snprintf(usual, sizeof usual, "%s", getenv("WEFFT_CACHE_DIR"));
    snprintf(empty, sizeof empty, "%s/empty-cache", getenv("TMPDIR"));
    setenv("WEFFT_CACHE_DIR", empty, 1);
    const double measured = device_rate_of_a_new_context();
    setenv("WEFFT_CACHE_DIR", "/proc/none", 1);
    const double typical = device_rate_of_a_new_context();
    setenv("WEFFT_CACHE_DIR", usual, 1);
    REQUIRE(typical == rates_typical(true, (struct link){.off_node = true}).device);
    REQUIRE(measured > 1e8 && measured < 1e12 && measured != typical);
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
    tcase_add_test(tests, events_order_an_execution_with_another_queue);
    tcase_add_test(tests, two_plans_share_one_workspace);
    tcase_add_test(tests, cpus_on_several_nodes_measure_a_core);
}
