/* Bad input on one rank gives every rank an error that names the cause, and breaks nothing. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "trial.h"

static const wefft_problem sound = {.ndim = 2, .n = {30, 28}};

static const struct {
    wefft_problem problem;
    wefft_status status;
    const char *words;
} bad_problems[] = {
    {{.ndim = 0}, WEFFT_INVALID, "ndim is 0"},
    {{.ndim = 9}, WEFFT_INVALID, "ndim is 9"},
    {{.ndim = 2, .n = {4, 0}}, WEFFT_INVALID, "n[1] is 0"},
    {{.ndim = 1, .n = {-4}}, WEFFT_INVALID, "n[0] is -4"},
    {{.ndim = 1, .n = {4}, .batch = -1}, WEFFT_INVALID, "batch is -1"},
    {{.ndim = 2, .n = {INT64_C(1) << 32, INT64_C(1) << 32}}, WEFFT_INVALID, "more than 2^54"},
    {{.ndim = 1, .n = {4}, .batch = INT64_MAX}, WEFFT_INVALID, "more than 2^54"},
    {{.ndim = 1, .n = {4}, .kind = (wefft_kind)9}, WEFFT_INVALID, "kind is 9"},
    {{.ndim = 1, .n = {4}, .precision = (wefft_precision)2}, WEFFT_INVALID, "precision is 2"},
    {{.ndim = 1, .n = {4}, .order = (wefft_order)-1}, WEFFT_INVALID, "order is -1"},
    {{.ndim = 3, .n = {4, 4, 4}, .grid = {5, 100}}, WEFFT_INVALID, "grid is 5 x 100"},
    {{.ndim = 1, .n = {4}, .twiddle = true}, WEFFT_INVALID, "twiddle"},
    {{.ndim = 1, .n = {4}, .forward_scale = NAN}, WEFFT_INVALID, "forward_scale is nan"},
    {{.ndim = 1, .n = {4}, .precision = WEFFT_F32, .single_wire = true},
     WEFFT_INVALID,
     "single_wire"},
    {{.ndim = 1, .n = {4}, .kind = WEFFT_TRANSPOSE}, WEFFT_INVALID, "a transpose has 2 axes"},
    {{.ndim = 2, .n = {64, 64}, .order = WEFFT_CYCLIC},
     WEFFT_UNSUPPORTED,
     "cyclic order is for 1D"},
};

START_TEST(a_bad_problem_on_one_rank)
{
    wefft_plan *plan = (wefft_plan *)&plan;
    REQUIRE_FAILURE(
        wefft_plan_create(context, is_culprit() ? &bad_problems[_i].problem : &sound, &plan),
        bad_problems[_i].status, bad_problems[_i].words);
    require_culprit_named();
    REQUIRE(plan == NULL);
}
END_TEST

START_TEST(problems_that_the_ranks_cannot_share)
{
    wefft_plan *plan = NULL;
    wefft_problem problem = {.ndim = 2, .n = {1 << 24, 1 << 24}};
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_NO_MEMORY, "ranks would do");
    if (ranks == 1) return;
    problem = (wefft_problem){.ndim = 1, .n = {ranks}, .order = WEFFT_CYCLIC};
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_UNSUPPORTED, "square");
    problem = sound;
    problem.in_place = is_culprit();
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_INVALID, "in_place differs");
    require_culprit_named();
}
END_TEST

START_TEST(null_pointers)
{
    wefft_plan *plan = NULL;
    wefft_context *another = NULL;
    wefft_box box;
    cl_mem buffer = NULL;
    REQUIRE_FAILURE(wefft_plan_create(NULL, &sound, &plan), WEFFT_INVALID, "context is NULL");
    REQUIRE_FAILURE(wefft_plan_create(context, is_culprit() ? NULL : &sound, &plan), WEFFT_INVALID,
                    "problem is NULL");
    REQUIRE_FAILURE(wefft_plan_create(context, &sound, is_culprit() ? NULL : &plan), WEFFT_INVALID,
                    "plan is NULL");
    REQUIRE_FAILURE(wefft_context_create(MPI_COMM_WORLD, NULL, is_culprit() ? NULL : &another),
                    WEFFT_INVALID, "context is NULL");
    REQUIRE_FAILURE(wefft_context_create(MPI_COMM_NULL, NULL, &another), WEFFT_INVALID, "comm is");
    REQUIRE_FAILURE(wefft_buffer_create(context, 8, is_culprit() ? NULL : &buffer), WEFFT_INVALID,
                    "buffer is NULL");
    REQUIRE_FAILURE(wefft_buffer_create(context, is_culprit() ? 0 : 8, &buffer), WEFFT_INVALID,
                    "bytes is 0");
    REQUIRE_FAILURE(wefft_buffer_create(context, is_culprit() ? SIZE_MAX : 8, &buffer),
                    WEFFT_NO_MEMORY, "one buffer");
    REQUIRE_FAILURE(wefft_plan_box(NULL, WEFFT_INPUT, &box), WEFFT_INVALID, "plan is NULL");
    REQUIRE_FAILURE(wefft_execute(NULL, WEFFT_FORWARD, NULL, NULL), WEFFT_INVALID, "plan is NULL");
    REQUIRE_FAILURE(wefft_finish(NULL), WEFFT_INVALID, "context is NULL");
    wefft_plan_destroy(NULL);
    wefft_buffer_destroy(context, NULL);
    wefft_context_destroy(NULL);
}
END_TEST

START_TEST(bad_executions_leave_the_data_and_the_plan_whole)
{
    struct trial trial = {MPI_COMM_WORLD, context, &sound, NULL, IN_BUFFERS};
    char before[30 * 28 * 16], after[sizeof before];
    memset(before, 0x3f, sizeof before);
    cl_mem src = buffer_with(context, before, sizeof before),
           tiny = buffer_with(context, before, 8);
    cl_mem dst = buffer_with(context, before, sizeof before);
    const bool bad = is_culprit();
    REQUIRE_OK(wefft_plan_create(context, &sound, &trial.plan));
    wefft_plan *plan = trial.plan;

    REQUIRE_FAILURE(wefft_execute(plan, WEFFT_FORWARD, src, bad ? tiny : dst), WEFFT_INVALID,
                    "dst has 8 bytes");
    require_culprit_named();
    REQUIRE_FAILURE(wefft_execute(plan, WEFFT_FORWARD, bad ? NULL : src, dst), WEFFT_INVALID,
                    "src is NULL");
    REQUIRE_FAILURE(wefft_execute(plan, WEFFT_FORWARD, bad ? dst : src, dst), WEFFT_INVALID,
                    "overlap");
    REQUIRE_FAILURE(wefft_execute(plan, bad ? (wefft_direction)0 : WEFFT_FORWARD, src, dst),
                    WEFFT_INVALID, "direction is 0");
    REQUIRE_FAILURE(wefft_execute_host(plan, WEFFT_FORWARD, before, bad ? before + 8 : after),
                    WEFFT_INVALID, "overlap");
    if (ranks > 1)
        REQUIRE_FAILURE(wefft_execute(plan, bad ? WEFFT_BACKWARD : WEFFT_FORWARD, src, dst),
                        WEFFT_INVALID, "direction differs");
    read_buffer(context, dst, after, sizeof after);
    REQUIRE(memcmp(before, after, sizeof after) == 0);
    trial_run(&trial, WEFFT_FORWARD);

    clReleaseMemObject(src);
    clReleaseMemObject(dst);
    clReleaseMemObject(tiny);
    wefft_plan_destroy(plan);
}
END_TEST

static const struct {
    const char *name, *value;
    wefft_status status;
} bad_variables[] = {
    {"WEFFT_DEVICE", "fpga", WEFFT_INVALID},        {"WEFFT_DEVICE", "0:", WEFFT_INVALID},
    {"WEFFT_DEVICE", "99:0", WEFFT_NO_DEVICE},      {"WEFFT_ROUTE", "fast", WEFFT_INVALID},
    {"WEFFT_VERBOSE", "loud", WEFFT_INVALID},       {"WEFFT_TUNING", "speed=9", WEFFT_INVALID},
    {"WEFFT_TUNING", "max_items=0", WEFFT_INVALID},
};

START_TEST(a_bad_variable_on_one_rank)
{
    const char *name = bad_variables[_i].name, *old = getenv(name);
    char *saved = old ? strdup(old) : NULL;
    wefft_context *another = NULL;
    if (is_culprit()) setenv(name, bad_variables[_i].value, 1);
    const wefft_status status = wefft_context_create(MPI_COMM_WORLD, NULL, &another);
    if (saved)
        setenv(name, saved, 1);
    else
        unsetenv(name);
    free(saved);
    REQUIRE_FAILURE(status, bad_variables[_i].status, name);
    REQUIRE(strstr(wefft_error_message(), bad_variables[_i].value) && another == NULL);
    require_culprit_named();
}
END_TEST

START_TEST(a_queue_that_runs_out_of_order)
{
    cl_device_id device = NULL;
    wefft_context *another = NULL;
    clGetCommandQueueInfo(wefft_context_queue(context), CL_QUEUE_DEVICE, sizeof(cl_device_id),
                          &device, NULL);
    cl_command_queue queue =
        clCreateCommandQueue(opencl_context(context), device,
                             is_culprit() ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, NULL);
    REQUIRE_FAILURE(wefft_context_create(MPI_COMM_WORLD, queue, &another), WEFFT_INVALID,
                    "out of order");
    clReleaseCommandQueue(queue);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_bad_problem_on_one_rank, 0, COUNT(bad_problems));
    tcase_add_test(tests, problems_that_the_ranks_cannot_share);
    tcase_add_test(tests, null_pointers);
    tcase_add_test(tests, bad_executions_leave_the_data_and_the_plan_whole);
    tcase_add_loop_test(tests, a_bad_variable_on_one_rank, 0, COUNT(bad_variables));
    tcase_add_test(tests, a_queue_that_runs_out_of_order);
}
