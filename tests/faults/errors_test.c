/* Bad input on one rank gives every rank an error that names the cause, and breaks nothing. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "execute/context.h"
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
    {{.ndim = 3, .n = {4, 4, 4}, .grid = {100, 0}}, WEFFT_INVALID, "grid is 100 x 0"},
    {{.ndim = 1, .n = {4}, .r2r = {WEFFT_DCT2}}, WEFFT_INVALID, "kind is not WEFFT_R2R"},
    {{.ndim = 2, .n = {4, 4}, .axis = {0, (wefft_axis)4}}, WEFFT_INVALID, "axis[1] is 4"},
    {{.ndim = 2, .n = {4, 4}, .kind = WEFFT_TRANSPOSE, .axis = {WEFFT_AXIS_FOURIER}},
     WEFFT_INVALID,
     "axis[0] asks for a transform"},
    {{.ndim = 1, .n = {4}, .kind = WEFFT_R2R, .axis = {WEFFT_AXIS_FOURIER}},
     WEFFT_INVALID,
     "the output of WEFFT_R2R is real"},
    {{.ndim = 1, .n = {4}, .kind = WEFFT_R2R, .axis = {WEFFT_AXIS_SKIP}, .r2r = {WEFFT_DCT2}},
     WEFFT_INVALID,
     "r2r[0] is set, but that axis is skipped"},
    {{.ndim = 2, .n = {4, 4}, .kind = WEFFT_R2C, .axis = {WEFFT_AXIS_R2R, WEFFT_AXIS_SKIP}},
     WEFFT_INVALID,
     "no Fourier axis to halve"},
    {{.ndim = 2, .n = {4, 6}, .modes = {4, 7}},
     WEFFT_INVALID,
     "modes[1] is 7; it must be from 1 to n[1]"},
    {{.ndim = 1, .n = {4}, .modes = {-1}}, WEFFT_INVALID, "modes[0] is -1"},
    {{.ndim = 1, .n = {4}, .points = {5}}, WEFFT_INVALID, "points[0] is 5"},
    {{.ndim = 1, .n = {4}, .axis = {WEFFT_AXIS_SKIP}, .points = {3}},
     WEFFT_INVALID,
     "that axis is not transformed"},
    {{.ndim = 2, .n = {4, 4}, .kind = WEFFT_TRANSPOSE, .modes = {3}},
     WEFFT_INVALID,
     "that axis is not transformed"},
    {{.ndim = 1, .n = {64}, .axis = {WEFFT_AXIS_R2R}, .order = WEFFT_CYCLIC},
     WEFFT_UNSUPPORTED,
     "no cyclic order"},
    {{.ndim = 1, .n = {4}, .twiddle = true}, WEFFT_INVALID, "twiddle"},
    {{.ndim = 1, .n = {4}, .forward_scale = NAN}, WEFFT_INVALID, "forward_scale is nan"},
    {{.ndim = 1, .n = {4}, .precision = WEFFT_F32, .single_wire = true},
     WEFFT_INVALID,
     "single_wire"},
    {{.ndim = 1, .n = {4}, .kind = WEFFT_TRANSPOSE}, WEFFT_INVALID, "a transpose has 2 axes"},
    {{.ndim = 2, .n = {64, 64}, .order = WEFFT_CYCLIC},
     WEFFT_UNSUPPORTED,
     "cyclic order is for 1D"},
    {{.ndim = 1, .n = {64}, .kind = WEFFT_R2C, .order = WEFFT_TRANSPOSED},
     WEFFT_UNSUPPORTED,
     "no transposed order"},
    {{.ndim = 1, .n = {64}, .kind = WEFFT_R2R, .order = WEFFT_CYCLIC},
     WEFFT_UNSUPPORTED,
     "no cyclic order"},
    {{.ndim = 2, .n = {4, 4}, .kind = WEFFT_R2R, .r2r = {WEFFT_DHT, (wefft_r2r_kind)11}},
     WEFFT_INVALID,
     "r2r[1] is 11"},
    {{.ndim = 1, .n = {1}, .kind = WEFFT_R2R, .r2r = {WEFFT_DCT1}},
     WEFFT_INVALID,
     "at least 2 points"},
    {{.ndim = 1, .n = {4}, .kind = WEFFT_R2R, .flip_sign = true}, WEFFT_INVALID, "has no sign"},
    {{.ndim = 1, .n = {4}, .tuple = -2}, WEFFT_INVALID, "tuple is -2"},
    {{.ndim = 1, .n = {4}, .input_format = (wefft_format)4}, WEFFT_INVALID, "input_format is 4"},
    {{.ndim = 1, .n = {4}, .output_format = WEFFT_REALS},
     WEFFT_INVALID,
     "output_format does not suit the complex side"},
    {{.ndim = 1, .n = {4}, .kind = WEFFT_R2C, .input_format = WEFFT_PLANAR},
     WEFFT_INVALID,
     "input_format does not suit the real side"},
    {{.ndim = 1, .n = {4}, .in_place = true, .output_format = WEFFT_PLANAR},
     WEFFT_INVALID,
     "both sides must be WEFFT_PLANAR"},
    {{.ndim = 2, .n = {4, 4}, .kind = WEFFT_TRANSPOSE, .output_format = WEFFT_BYTES},
     WEFFT_INVALID,
     "cannot turn input_format"},
    {{.ndim = 2,
      .n = {4, 4},
      .kind = WEFFT_TRANSPOSE,
      .twiddle = true,
      .input_format = WEFFT_REALS,
      .output_format = WEFFT_REALS},
     WEFFT_INVALID,
     "not complex"},
    {{.ndim = 2,
      .n = {4, 4},
      .kind = WEFFT_TRANSPOSE,
      .forward_scale = 2,
      .input_format = WEFFT_BYTES,
      .output_format = WEFFT_BYTES},
     WEFFT_INVALID,
     "takes no scale"},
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
    wefft_problem problem = {.ndim = 2, .n = {1 << 26, 1 << 26}};
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_NO_MEMORY,
                    "ranks would not do");
    problem = (wefft_problem){.ndim = 2, .n = {2, INT64_C(1) << 36}};
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_NO_MEMORY,
                    "ranks would not do");
    problem = (wefft_problem){.precision = WEFFT_F32, .ndim = 1, .n = {8}, .forward_scale = 1e80};
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_INVALID,
                    "forward_scale is 1e+80");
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
    void *pointer = NULL;
    REQUIRE_FAILURE(wefft_malloc(context, 8, &pointer), WEFFT_INVALID, "the context is on OpenCL");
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

/* Collective. The culprit makes the bad execution, and the others the good one. */
static void require_refusal(wefft_plan *plan, const wefft_execution *good, wefft_execution bad,
                            const char *words)
{
    cl_event done = (cl_event)&done;
    bad.done = &done;
    REQUIRE_FAILURE(wefft_execute_with(plan, is_culprit() ? &bad : good), WEFFT_INVALID, words);
    require_culprit_named();
    REQUIRE(!is_culprit() || done == NULL);
}

/* Uses `plan` and `good`, and spoils a copy of the latter with these assignments to `bad`. */
#define REQUIRE_REFUSAL(words, ...)               \
    do {                                          \
        wefft_execution bad = good;               \
        __VA_ARGS__;                              \
        require_refusal(plan, &good, bad, words); \
    } while (0)

enum { ROOM = 1 << 20 };

START_TEST(bad_offsets_planes_and_events)
{
    const wefft_problem problem = {
        .kind = WEFFT_R2C, .ndim = 2, .n = {30, 28}, .output_format = WEFFT_PLANAR};
    wefft_execution good = {.direction = WEFFT_FORWARD, .src_offset = 16, .dst_offset = ROOM + 8};
    wefft_context *another = NULL;
    wefft_plan *plan = NULL;
    REQUIRE_OK(wefft_context_create(MPI_COMM_SELF, NULL, &another));
    cl_event foreign = clCreateUserEvent(opencl_context(another), NULL);
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_buffer_create(context, 2UL * ROOM, &good.src));
    good.dst = good.src;

    REQUIRE_REFUSAL("src is 4, which is not a multiple of 8", bad.src_offset = 4);
    REQUIRE_REFUSAL("not a multiple of 8", bad.dst_offset += 4);
    REQUIRE_REFUSAL("src has 2097152 bytes", bad.src_offset = SIZE_MAX - 15);
    REQUIRE_REFUSAL("src and dst overlap", bad.dst_offset = 32);
    REQUIRE_REFUSAL("src and dst overlap", bad.dst_imag = bad.dst);
    REQUIRE_REFUSAL("overlaps the real one", bad.dst_imag = bad.dst, bad.dst_imag_offset = ROOM);
    REQUIRE_REFUSAL("not WEFFT_PLANAR", bad.src_imag = bad.src);
    REQUIRE_REFUSAL("dst_imag_offset is set, but dst_imag is NULL", bad.dst_imag_offset = 64);
    REQUIRE_REFUSAL("no caller_workspace", bad.workspace = bad.src);
    REQUIRE_REFUSAL("wait_count is 2", bad.wait_count = 2);
    REQUIRE_REFUSAL("wait_list[0]", bad.wait_count = 1, bad.wait_list = &foreign);
    REQUIRE_OK(wefft_execute_with(plan, &good));

    clSetUserEventStatus(foreign, CL_COMPLETE);
    clReleaseEvent(foreign);
    wefft_context_destroy(another);
    wefft_buffer_destroy(context, good.src);
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(bad_workspaces)
{
    const wefft_problem problem = {
        .ndim = 1, .n = {149}, .in_place = true, .caller_workspace = true};
    wefft_execution good = {.direction = WEFFT_FORWARD, .workspace_offset = ROOM};
    wefft_plan *plan = NULL;
    char *zeros = allocate(2UL * ROOM);
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    const size_t bytes = wefft_plan_workspace_bytes(plan);
    REQUIRE_OK(wefft_buffer_create(context, ROOM + bytes, &good.workspace));
    cl_mem ordinary = buffer_with(context, zeros, ROOM + bytes);
    good.src = good.dst = good.workspace;

    REQUIRE_REFUSAL("src is 8, which is not a multiple of 16", bad.src_offset = 8);
    REQUIRE_REFUSAL("workspace is NULL", bad.workspace = NULL);
    REQUIRE_REFUSAL("workspace has", bad.workspace = ordinary, bad.workspace_offset += 256);
    REQUIRE_REFUSAL("not a multiple of 256", bad.workspace_offset -= 128);
    REQUIRE_REFUSAL("workspace overlaps", bad.workspace_offset = 256);
    if (ranks > 1) REQUIRE_REFUSAL("must come from wefft_buffer_create", bad.workspace = ordinary);
    for (int own_queue = 0; own_queue < (ranks > 1 ? 2 : 1); own_queue++) {
        wefft_context *other = NULL;
        cl_mem foreign = NULL;
        REQUIRE_OK(wefft_context_create(MPI_COMM_WORLD,
                                        own_queue ? wefft_context_queue(context) : NULL, &other));
        REQUIRE_OK(wefft_buffer_create(other, ROOM + bytes, &foreign));
        REQUIRE_REFUSAL(own_queue ? "that of another context" : "NULL queue has one of its own",
                        bad.workspace = foreign);
        wefft_context_destroy(other);
    }
    REQUIRE_FAILURE(wefft_execute_host(plan, WEFFT_FORWARD, zeros, zeros), WEFFT_INVALID,
                    "needs wefft_execute_with");
    REQUIRE_OK(wefft_execute_with(plan, &good));

    free(zeros);
    clReleaseMemObject(ordinary);
    wefft_buffer_destroy(context, good.workspace);
    wefft_plan_destroy(plan);
}
END_TEST

/* Ranks that are advised must be enough for the largest box. */
START_TEST(advice_on_ranks_is_true)
{
    const wefft_problem problem = {.ndim = 2, .n = {1 << 17, 3 << 17}};
    wefft_plan *plan = NULL;
    wefft_box box;
    const size_t largest = (size_t)device_largest_buffer(&context->device, INT64_MAX);
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_NO_MEMORY, "ranks would do");
    const int advised = (int)strtol(strrchr(wefft_error_message(), ';') + 1, NULL, 10);
    REQUIRE_OK(wefft_problem_box(&problem, advised, 0, WEFFT_INPUT, &box));
    REQUIRE(box.bytes <= largest && box.bytes > largest / 4);
}
END_TEST

START_TEST(bad_questions)
{
    const wefft_problem huge = {.ndim = 2, .n = {1 << 18, 1 << 18}};
    wefft_plan *plan = NULL;
    wefft_box box;
    wefft_kernel_box kernel_box;
    wefft_memory memory;
    REQUIRE_OK(wefft_plan_create(context, &sound, &plan));
    REQUIRE_FAILURE(wefft_plan_box_of(plan, ranks, WEFFT_INPUT, &box), WEFFT_INVALID, "rank is");
    REQUIRE_FAILURE(wefft_plan_box_of(plan, -1, WEFFT_INPUT, &box), WEFFT_INVALID, "rank is -1");
    REQUIRE_FAILURE(wefft_plan_box_of(plan, 0, WEFFT_INPUT, NULL), WEFFT_INVALID, "box is NULL");
    REQUIRE_FAILURE(wefft_plan_kernel_box(plan, (wefft_side)2, &kernel_box), WEFFT_INVALID,
                    "side is 2");
    REQUIRE_FAILURE(wefft_plan_kernel_box(plan, WEFFT_INPUT, NULL), WEFFT_INVALID, "box is NULL");
    REQUIRE_FAILURE(wefft_problem_box(&sound, 0, 0, WEFFT_INPUT, &box), WEFFT_INVALID,
                    "ranks is 0");
    REQUIRE_FAILURE(wefft_problem_box(&sound, 2, 2, WEFFT_INPUT, &box), WEFFT_INVALID, "rank is 2");
    REQUIRE_FAILURE(wefft_problem_memory(context, &sound, is_culprit() ? NULL : &memory),
                    WEFFT_INVALID, "memory is NULL");
    wefft_plan_destroy(plan);
    REQUIRE_FAILURE(wefft_plan_create(context, &huge, &plan), WEFFT_NO_MEMORY, "ranks would do");
    REQUIRE_OK(wefft_problem_memory(context, &huge, &memory));
    REQUIRE_OK(wefft_problem_box(&huge, ranks, rank, WEFFT_INPUT, &box));
    REQUIRE(memory.input_bytes == box.bytes);
    REQUIRE_FAILURE(wefft_local_rank(MPI_COMM_WORLD, is_culprit() ? NULL : &(int){0}),
                    WEFFT_INVALID, "rank is NULL");
}
END_TEST

static bool names_the_fork(wefft_status status)
{
    return status == WEFFT_UNSUPPORTED && strstr(wefft_error_message(), "forked");
}

START_TEST(a_forked_child_is_refused)
{
    static double src[2 * 30 * 28], dst[2 * 30 * 28];
    wefft_context *another = NULL;
    wefft_plan *plan = NULL, *other = NULL;
    int status = -1;
    REQUIRE_OK(wefft_plan_create(context, &sound, &plan));
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(60);
        const bool refused = names_the_fork(wefft_execute_host(plan, WEFFT_FORWARD, src, dst)) &&
                             names_the_fork(wefft_plan_create(context, &sound, &other)) &&
                             names_the_fork(wefft_context_create(MPI_COMM_SELF, NULL, &another)) &&
                             names_the_fork(wefft_finish(context));
        wefft_plan_destroy(plan);
        wefft_context_destroy(context);
        _exit(!refused);
    }
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    REQUIRE_OK(wefft_execute_host(plan, WEFFT_FORWARD, src, dst));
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
    wefft_context *another = NULL;
    cl_command_queue queue =
        clCreateCommandQueue(opencl_context(context), opencl_device(context),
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
    tcase_add_test(tests, bad_offsets_planes_and_events);
    tcase_add_test(tests, bad_workspaces);
    tcase_add_test(tests, advice_on_ranks_is_true);
    tcase_add_test(tests, bad_questions);
    tcase_add_test(tests, a_forked_child_is_refused);
    tcase_add_loop_test(tests, a_bad_variable_on_one_rank, 0, COUNT(bad_variables));
    tcase_add_test(tests, a_queue_that_runs_out_of_order);
}
