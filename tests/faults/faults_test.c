/* One call fails on one rank, for each call in turn. All ranks must then fail alike or give the
 * right result, hold nothing more than before, and be able to go on. */
#include <stdlib.h>
#include <string.h>

#include "execute/context.h"
#include "fault.h"
#include "low_memory.h"
#include "samples.h"

/* The caller's side of a cycle. */
struct job {
    wefft_problem problem;
    const wefft_pointwise *pointwise; /* if it is an operator, with the fields in `ends` */
    bool is_halo;
    wefft_problem ends;
    wefft_box output;
    size_t bytes;
    float *input, *wanted, *got;
    cl_mem src, dst; /* ordinary buffers of the first context, and the same one in place */
};

/* It scales by a value and by its buffer, and reports that value. */
static const wefft_pointwise product = {
    WEFFT_OUTPUT,
    2,
    2,
    "void product(const wefft_access *at, const wefft_complex *in, wefft_complex *out) {\n"
    "    out[0] = in[1] * at->values[0] * *(WEFFT_GLOBAL float *)at->buffers[0];\n"
    "    out[1] = in[0] * in[1].x;\n"
    "    wefft_report_max(at, 0, at->values[0]);\n"
    "}\n",
    "product",
    .maxima = 1};

static wefft_status make_plan(const struct job *job, wefft_context *on, wefft_plan **plan)
{
    if (job->is_halo) return wefft_halo_create(on, &job->problem, plan);
    return job->pointwise ? wefft_operator_create(on, &job->problem, job->pointwise, plan)
                          : wefft_plan_create(on, &job->problem, plan);
}

/* The buffer is not aligned, so even a CPU must copy it there and back. */
static wefft_status run_operator(struct job *job, wefft_plan *plan)
{
    _Alignas(16) float factors[2] = {0, 3};
    double reported = 0;
    const wefft_execution execution = {WEFFT_FORWARD,
                                       .values = {5},
                                       .src_host = job->input,
                                       .dst_host = job->got,
                                       .host_buffers = {factors + 1},
                                       .host_buffer_bytes = {sizeof(float)}};
    wefft_status status = execute_with(plan, execution);
    if (!status) status = wefft_operator_results(plan, NULL, &reported);
    if (reported != 5) memset(job->got, 0, job->bytes);
    return status;
}

static wefft_status on_the_host(struct job *job, wefft_plan *plan)
{
    memcpy(job->got, job->input, job->bytes);
    if (job->pointwise) return run_operator(job, plan);
    return wefft_execute_host(plan, WEFFT_FORWARD, job->problem.in_place ? job->got : job->input,
                              job->got);
}

/* For a problem with ghost cells, the job fills them. */
static struct job job_create(wefft_problem problem, const wefft_pointwise *pointwise)
{
    struct job job = {.problem = problem, .pointwise = pointwise, .ends = problem};
    job.is_halo = problem.halo[0] > 0;
    wefft_plan *plan = NULL;
    wefft_box input;
    verify(&problem);
    if (pointwise) job.ends.batch = pointwise->outputs;
    REQUIRE_OK(make_plan(&job, context, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &input));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_OUTPUT, &job.output));
    job.bytes = input.bytes > job.output.bytes ? input.bytes : job.output.bytes;
    job.input = allocate(job.bytes);
    job.got = allocate(job.bytes);
    for (size_t i = 0; i < job.bytes / sizeof(float); i++) /* two of these also make a double */
        job.input[i] = 1 + (float)(scramble(i * (size_t)ranks + (size_t)rank) % 1024) / 1024;
    REQUIRE_OK(on_the_host(&job, plan));
    job.wanted = memcpy(allocate(job.bytes), job.got, job.bytes);
    job.src = buffer_with(context, job.input, job.bytes);
    job.dst = problem.in_place ? job.src : buffer_with(context, job.input, job.bytes);
    wefft_plan_destroy(plan);
    return job;
}

static void job_destroy(struct job *job)
{
    if (job->dst != job->src) free_buffer(job->dst);
    free_buffer(job->src);
    free(job->input);
    free(job->wanted);
    free(job->got);
}

struct comparison {
    const struct job *job;
    size_t value_bytes;
    bool same;
};

static void compare_value(void *state, int64_t number, int64_t place)
{
    struct comparison *comparison = state;
    const size_t at = (size_t)place * comparison->value_bytes / sizeof(float);
    (void)number;
    comparison->same &=
        !memcmp(comparison->job->got + at, comparison->job->wanted + at, comparison->value_bytes);
}

/* Bit for bit what a cycle without faults gives. */
static bool is_right(const struct job *job)
{
    const wefft_problem *problem = &job->ends;
    if (job->is_halo) return memcmp(job->got, job->wanted, job->bytes) == 0;
    const bool pairs = !side_is_real(problem, WEFFT_OUTPUT);
    const size_t real_bytes = problem->precision == WEFFT_F32 ? sizeof(float) : sizeof(double);
    struct comparison comparison = {job, pairs ? 2 * real_bytes : real_bytes, true};
    box_walk(problem, WEFFT_OUTPUT, &job->output, compare_value, &comparison);
    return comparison.same;
}

/* ---- Cycles, each of which leaves its result in `got` ---- */

typedef wefft_status cycle(struct job *job, struct fault fault);

static wefft_status with_a_new_context(struct job *job, struct fault fault)
{
    wefft_context *fresh = NULL;
    wefft_plan *plan = NULL;
    cl_mem buffer = NULL;
    fault_arm(fault);
    wefft_status status = open_context(MPI_COMM_WORLD, NULL, &fresh);
    if (!status) status = create_reachable(fresh, job->bytes, &buffer);
    if (!status) status = make_plan(job, fresh, &plan);
    if (!status) status = on_the_host(job, plan);
    wefft_context_destroy(fresh);
    return status;
}

static wefft_status with_a_new_plan(struct job *job, struct fault fault)
{
    wefft_plan *plan = NULL;
    cl_event done = NULL;
    const wefft_execution execution = {.direction = WEFFT_FORWARD,
                                       .src = job->src,
                                       .dst = job->dst,
                                       .done = on_cuda ? NULL : &done};
    write_buffer(context, job->src, job->input, job->bytes);
    write_buffer(context, job->dst, job->input, job->bytes);
    fault_arm(fault);
    wefft_status status = make_plan(job, context, &plan);
    if (!status) status = job->pointwise ? on_the_host(job, plan) : execute_with(plan, execution);
    if (!status) status = wefft_finish(context);
    wefft_plan_destroy(plan);
    fault_disarm();
    REQUIRE_OK(wefft_finish(context)); /* even a device that seemed dead has come back */
    if (done) clReleaseEvent(done);
    if (!job->pointwise) read_buffer(context, job->dst, job->got, job->bytes);
    return status;
}

/* ---- The sweep ---- */

static bool all_agree_on(wefft_status status)
{
    int first = (int)status;
    MPI_Bcast(&first, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return first == (int)status;
}

/* Returns whether the cycle was long enough to meet the fault. */
static bool survive(struct job *job, cycle *run, struct fault fault, int64_t *failures)
{
    const int culprit = ranks - 1;
    const int64_t held = fault_held();
    const wefft_status status = run(job, is_culprit() ? fault : (struct fault){0});
    const char *victim = fault_disarm();
    char event[80], blame[32] = "";
    snprintf(event, sizeof event, "%s", victim ? victim : "");
    MPI_Bcast(event, sizeof event, MPI_CHAR, culprit, MPI_COMM_WORLD);
    const bool met = event[0] != '\0';
    snprintf(event + strlen(event), sizeof event - strlen(event), ", call %lld",
             (long long)fault.turn);
    if (ranks > 1) snprintf(blame, sizeof blame, "rank %d: ", culprit);

    const char *message = wefft_error_message();
    require(all_agree_on(status), "%s: the ranks' statuses differ", event);
    require(status != WEFFT_OK || is_right(job), "%s: the result is silently wrong", event);
    require(status == WEFFT_OK || (met && strstr(message, blame) == message), "%s: \"%s\"", event,
            message);

    /* A failure gives the context a new communicator of NCCL's, which connects as it is used. */
    if (status != WEFFT_OK && context->transport.nccl_queue)
        REQUIRE_OK(with_a_new_plan(job, (struct fault){0}));
    const bool settles = fault_settles_at(held);
    require(settles, "%s: %lld things have leaked; the newest but for descriptors is from %s",
            event, (long long)(fault_held() - held), fault_newest());
    *failures += status != WEFFT_OK;
    return met;
}

static void sweep_job(struct job job, cycle *run, struct fault fault, int64_t stride)
{
    int64_t failures = 0;
    REQUIRE_OK(run(&job, (struct fault){0})); /* MPI and the driver keep some things from this */
    fault.turn = draw(1, stride);
    while (survive(&job, run, fault, &failures))
        fault.turn += stride;
    REQUIRE(failures > 0);
    REQUIRE_OK(with_a_new_plan(&job, (struct fault){0}));
    REQUIRE(is_right(&job));
    if (rank == 0) printf("%lld calls, %lld errors\n", (long long)fault.turn, (long long)failures);
    job_destroy(&job);
}

static void sweep(wefft_problem problem, cycle *run, struct fault fault, int64_t stride)
{
    sweep_job(job_create(problem, NULL), run, fault, stride);
}

/* "make check-long" takes every turn. */
static int64_t stride_or(int64_t sampled_stride)
{
    return setting("TEST_EFFORT", 1) > 1 ? 1 : sampled_stride;
}

/* A fault may send ranks to the mpi route, from whose first use MPI and CUDA keep descriptors. */
static void use_the_mpi_route_once(void)
{
    struct job job = job_create(sample(0), NULL);
    char usual[32];
    snprintf(usual, sizeof usual, "%s", getenv("WEFFT_ROUTE") ? getenv("WEFFT_ROUTE") : "");
    setenv("WEFFT_ROUTE", "mpi", 1);
    const wefft_status status = with_a_new_context(&job, (struct fault){0});
    setenv("WEFFT_ROUTE", usual, 1);
    job_destroy(&job);
    REQUIRE_OK(status);
}

START_TEST(each_call_from_the_contexts_creation_on)
{
    use_the_mpi_route_once();
    sweep(sample(0), with_a_new_context, (struct fault){0}, stride_or(17));
}
END_TEST

START_TEST(each_call_of_a_plans_life)
{
    sweep(sample(_i), with_a_new_plan, (struct fault){0}, stride_or(_i == 0 ? 1 : 7));
}
END_TEST

/* With so little scratch, the fields go one after the other. */
START_TEST(each_call_of_an_operators_life)
{
    limit_scratch(1);
    sweep_job(job_create(sample(0), &product), with_a_new_plan, (struct fault){0}, stride_or(5));
    limit_scratch(0);
}
END_TEST

START_TEST(each_call_of_a_halos_life)
{
    const wefft_problem problem = {.ndim = 2, .n = {6, 5}, .halo = {2, 1}, .in_place = true};
    sweep(problem, with_a_new_plan, (struct fault){0}, 1);
}
END_TEST

START_TEST(each_call_with_the_callers_boxes)
{
    wefft_problem problem = sample(0);
    const wefft_box bricks[] = {draw_brick(&problem, WEFFT_INPUT),
                                draw_brick(&problem, WEFFT_OUTPUT)};
    problem.input_box = &bricks[WEFFT_INPUT];
    problem.output_box = &bricks[WEFFT_OUTPUT];
    sweep(problem, with_a_new_plan, (struct fault){0}, stride_or(3));
}
END_TEST

/* Each cycle needs a new context, which has no wisdom. A tuning that fails may be passed over, and
 * another may round differently, so the problem is one that keeps every bit. */
START_TEST(each_call_of_measured_planning)
{
    const wefft_problem problem = {
        .kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {12, 20}, .measure = true};
    sweep(problem, with_a_new_context, (struct fault){0}, 13);
}
END_TEST

START_TEST(each_call_with_low_memory)
{
    enum { WITH_A_TAIL = 7 };
    limit_scratch(WAY_SCRATCH);
    sweep(way_problem(WITH_A_TAIL), with_a_new_plan, (struct fault){0}, stride_or(37));
    limit_scratch(0);
}
END_TEST

START_TEST(a_device_that_dies)
{
    sweep(sample(0), with_a_new_plan,
          (struct fault){.only = on_cuda ? "cu" : "cl", .lasting = true}, stride_or(3));
}
END_TEST

/* With an empty cache, so that NVRTC runs in each cycle. */
START_TEST(each_call_of_nvrtc)
{
    const wefft_problem problem = {.ndim = 1, .n = {2}, .batch = ranks};
    char *usual = getenv("WEFFT_CACHE_DIR");
    setenv("WEFFT_CACHE_DIR", "/proc/none", 1);
    sweep(problem, with_a_new_context, (struct fault){.only = "nvrtc"}, stride_or(2));
    if (usual) setenv("WEFFT_CACHE_DIR", usual, 1);
}
END_TEST

/* ---- Causes that the message must name ---- */

/* For OpenCL, and for CUDA. */
static const struct cause {
    const char *call;
    wefft_status status;
    const char *words;
} causes[][4] = {
    {{"clGetPlatformIDs", WEFFT_NO_DEVICE, "OpenCL offers no"},
     {"clBuildProgram", WEFFT_DEVICE_ERROR, "a kernel does not build"},
     {"realloc", WEFFT_NO_MEMORY, "out of host memory"},
     {"clEnqueueNDRangeKernel", WEFFT_DEVICE_ERROR, "CL_OUT_OF_RESOURCES"}},
    {{"cuInit", WEFFT_NO_DEVICE, "starting NVIDIA's driver failed"},
     {"nvrtcVersion", WEFFT_NO_DEVICE, "does not tell what it can do"},
     {"cuModuleLoadData", WEFFT_NO_MEMORY, "loading a kernel failed"},
     {"cuLaunchKernelEx", WEFFT_NO_MEMORY,
      "launching a kernel failed with CUDA_ERROR_OUT_OF_MEMORY"}},
};

START_TEST(the_error_names_the_rank_and_the_cause)
{
    const struct cause *cause = &causes[on_cuda][_i];
    struct job job = job_create(sample(0), NULL);
    const wefft_status status =
        with_a_new_context(&job, (struct fault){is_culprit(), cause->call, true, false});
    fault_disarm();
    job_destroy(&job);
    REQUIRE_FAILURE(status, cause->status, cause->words);
    require_culprit_named();
}
END_TEST

/* Without shared memory, or without a way to pass it on, ranks fall to the mpi route. */
START_TEST(a_route_that_cannot_be_had_is_not_taken)
{
    static const char *const calls[] = {"memfd_create", "posix_fallocate", "socket", "recvmsg"};
    const wefft_problem problem = sample(0);
    struct trial trial = {.comm = MPI_COMM_WORLD, .problem = &problem};
    wefft_route route = WEFFT_ROUTE_DIRECT;
    fault_arm((struct fault){is_culprit(), calls[_i], true, false});
    const wefft_status status = open_context(MPI_COMM_WORLD, NULL, &trial.context);
    fault_disarm();
    REQUIRE_OK(status);
    REQUIRE_OK(wefft_context_route(trial.context, ranks - 1, &route));
    wefft_machine machine;
    REQUIRE_OK(wefft_context_machine(context, &machine));
    const bool direct_does_without = on_cuda || (_i < 2 && !machine.cpu);
    REQUIRE(is_culprit() || route == WEFFT_ROUTE_MPI || direct_does_without);
    REQUIRE_OK(wefft_plan_create(trial.context, &problem, &trial.plan));
    trial_run(&trial, WEFFT_FORWARD);
    wefft_context_destroy(trial.context);
}
END_TEST

START_TEST(a_signal_is_no_lack_of_memory)
{
    cl_mem buffer = NULL;
    fault_arm((struct fault){.turn = 1, .only = "posix_fallocate", .interrupted = true});
    const wefft_status status = create_reachable(context, 5 << 20, &buffer);
    fault_disarm();
    REQUIRE_OK(status);
    wefft_buffer_destroy(context, buffer);
}
END_TEST

static wefft_context *context_that_pretends(cl_device_info question, const void *value, size_t size)
{
    wefft_context *made = NULL;
    fault_pretend(question, is_culprit() ? value : NULL, size);
    const wefft_status status = open_context(MPI_COMM_WORLD, NULL, &made);
    fault_pretend(question, NULL, 0);
    REQUIRE_OK(status);
    return made;
}

static wefft_problem small_problem(void)
{
    return (wefft_problem){.ndim = 2, .n = {32L * ranks, 32}};
}

/* The context must refuse the problem while the culprit has this fault, and then do the same one in
 * single precision. */
static void refuse_double(wefft_context *weak, struct fault fault, wefft_status wanted,
                          const char *words)
{
    wefft_problem problem = small_problem();
    struct trial trial = {.comm = MPI_COMM_WORLD, .context = weak, .problem = &problem};
    if (is_culprit()) fault_arm(fault);
    const wefft_status status = wefft_plan_create(weak, &problem, &trial.plan);
    fault_disarm();
    REQUIRE_FAILURE(status, wanted, words);
    require_culprit_named();
    problem.precision = WEFFT_F32;
    REQUIRE_OK(wefft_plan_create(weak, &problem, &trial.plan));
    trial_run(&trial, WEFFT_FORWARD);
    wefft_context_destroy(weak);
}

START_TEST(a_device_without_double_precision)
{
    const cl_device_fp_config none = 0;
    refuse_double(context_that_pretends(CL_DEVICE_DOUBLE_FP_CONFIG, &none, sizeof none),
                  (struct fault){0}, WEFFT_UNSUPPORTED, "no double precision");
}
END_TEST

static wefft_context *context_with_small_buffers(void)
{
    const cl_ulong bytes = 15000;
    return context_that_pretends(CL_DEVICE_MAX_MEM_ALLOC_SIZE, &bytes, sizeof bytes);
}

START_TEST(a_device_with_too_little_memory)
{
    refuse_double(context_with_small_buffers(),
                  (struct fault){1, "clCreateBuffer", .lasting = true}, WEFFT_NO_MEMORY,
                  "ranks would do");
}
END_TEST

START_TEST(a_device_that_honours_more_than_it_reports)
{
    const wefft_problem problem = small_problem();
    struct trial trial = {MPI_COMM_WORLD, context_with_small_buffers(), &problem, NULL, IN_BUFFERS};
    cl_mem buffer = NULL;
    REQUIRE_OK(wefft_plan_create(trial.context, &problem, &trial.plan));
    trial_run(&trial, WEFFT_FORWARD);
    REQUIRE_OK(wefft_buffer_create(trial.context, 100000, &buffer));
    wefft_buffer_destroy(trial.context, buffer);

    /* It may also take the order, and then not reach the far end. */
    if (is_culprit()) fault_arm((struct fault){.turn = 1, .only = "clEnqueueRead"});
    const wefft_status status = wefft_buffer_create(trial.context, 100000, &buffer);
    fault_disarm();
    REQUIRE_FAILURE(status, WEFFT_NO_MEMORY, "that one buffer of");
    require_culprit_named();
    wefft_context_destroy(trial.context);
}
END_TEST

/* Whether the description of the forward transform has the plan's steps, in their order. */
static bool describes(const wefft_problem *problem, const wefft_machine *machine,
                      const wefft_plan *plan)
{
    char *text = NULL, row[128];
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    const wefft_status status = wefft_problem_describe(problem, machine, stream);
    fclose(stream);
    const char *rest = text;
    for (size_t i = 0; i < wefft_plan_step_count(plan, WEFFT_FORWARD) && rest; i++) {
        snprintf(row, sizeof row, "\n  %s ", wefft_plan_step_name(plan, WEFFT_FORWARD, i));
        rest = strstr(rest + 1, row);
    }
    const bool found = rest && strstr(rest, "\nbackward");
    free(text);
    REQUIRE_OK(status);
    return found;
}

START_TEST(a_device_with_little_local_memory_has_the_same_steps_on_paper)
{
    const cl_ulong bytes = 16384;
    const wefft_problem problem = {.ndim = 1, .n = {8192}, .batch = 64};
    wefft_context *small = context_that_pretends(CL_DEVICE_LOCAL_MEM_SIZE, &bytes, sizeof bytes);
    wefft_machine machine;
    wefft_plan *plan = NULL;
    REQUIRE_OK(wefft_context_machine(small, &machine));
    REQUIRE_OK(wefft_plan_create(small, &problem, &plan));
    REQUIRE(describes(&problem, &machine, plan));
    if (machine.cpu) { /* on NVIDIA's GPUs, a trial finds more local memory than is reported */
        machine.local_bytes = 0;
        REQUIRE(!describes(&problem, &machine, plan));
    }
    wefft_context_destroy(small);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_call_from_the_contexts_creation_on);
    tcase_add_loop_test(tests, each_call_of_a_plans_life, 0, sample_count());
    tcase_add_test(tests, each_call_of_an_operators_life);
    tcase_add_test(tests, each_call_of_a_halos_life);
    tcase_add_test(tests, each_call_with_the_callers_boxes);
    if (setting("TEST_EFFORT", 1) > 1) tcase_add_test(tests, each_call_of_measured_planning);
    tcase_add_test(tests, each_call_with_low_memory);
    tcase_add_test(tests, a_device_that_dies);
    if (on_cuda && ranks == 1) tcase_add_test(tests, each_call_of_nvrtc);
    tcase_add_loop_test(tests, the_error_names_the_rank_and_the_cause, 0, COUNT(*causes));
    tcase_add_loop_test(tests, a_route_that_cannot_be_had_is_not_taken, 0, 4);
    tcase_add_test(tests, a_signal_is_no_lack_of_memory);
    if (on_cuda) return; /* the rest pretend to be other OpenCL devices */
    tcase_add_test(tests, a_device_without_double_precision);
    tcase_add_test(tests, a_device_with_too_little_memory);
    if (ranks == 1)
        tcase_add_test(tests, a_device_with_little_local_memory_has_the_same_steps_on_paper);
    tcase_add_test(tests, a_device_that_honours_more_than_it_reports);
}
