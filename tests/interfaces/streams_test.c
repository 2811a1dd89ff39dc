/* Executions on several ranks that only enqueue work: by flags, through NCCL, or both. */
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "execute/context.h"
#include "fault.h"
#include "low_memory.h"

/* ---- A stream that is held up until the host says so ---- */

static _Atomic uint64_t *gate;

static void hold_stream(void)
{
    void *start = NULL;
    if (!gate) INSIST_CUDA(cuda_driver.cuMemHostAlloc(&start, sizeof *gate, 0));
    if (!gate) gate = start;
    *gate = 0;
    struct cuda_memory_op wait = {CUDA_STREAM_MEM_OP_WAIT_VALUE_64, (void *)gate, .value = 1};
    INSIST_CUDA(cuda_driver.cuStreamBatchMemOp(cuda_stream, 1, &wait, 0));
}

static void release_stream(void)
{
    *gate = 1;
}

/* ---- Round trips, each of which makes the array a little larger. So stale data shows. ---- */

#define GROWTH 1.001

enum { TRANSPOSED, NATURAL, OPERATOR, LOW_MEMORY, KINDS };

struct trip {
    wefft_context *context;
    wefft_plan *plan;
    bool is_operator;
    void *array, *spectrum; /* the second is reachable */
    double *start;
    size_t bytes;
    int count; /* so far */
};

static const wefft_pointwise identity = {
    WEFFT_OUTPUT, 1, 1,
    "void same(const wefft_access *at, const wefft_complex *in, wefft_complex *out)\n"
    "{ out[0] = in[0]; }\n",
    .function = "same"};

static struct trip trip_open_in(wefft_context *in, int kind)
{
    const wefft_problem problem = {.ndim = 2,
                                   .n = {4L * ranks, 4L * ranks},
                                   .order = kind == NATURAL ? WEFFT_NATURAL : WEFFT_TRANSPOSED,
                                   .in_place = kind >= OPERATOR,
                                   .low_memory = kind == LOW_MEMORY,
                                   .backward_scale = GROWTH / (16 * ranks * ranks)};
    struct trip trip = {in, .is_operator = kind == OPERATOR};
    wefft_box box;
    REQUIRE_OK(trip.is_operator ? wefft_operator_create(in, &problem, &identity, &trip.plan)
                                : wefft_plan_create(in, &problem, &trip.plan));
    REQUIRE_OK(wefft_plan_box(trip.plan, WEFFT_INPUT, &box));
    trip.bytes = box.bytes;
    trip.start = allocate(box.bytes);
    for (size_t i = 0; i < box.bytes / sizeof(double); i++)
        trip.start[i] = 1 + (double)(scramble(i * (size_t)ranks + (size_t)rank) % 1000) / 1000;
    trip.spectrum = trip.array = buffer_with(in, trip.start, box.bytes);
    if (!problem.in_place) REQUIRE_OK(wefft_malloc(in, box.bytes, &trip.spectrum));
    return trip;
}

static struct trip trip_open(int kind)
{
    limit_scratch(kind == LOW_MEMORY ? 1024 : 0);
    return trip_open_in(context, kind);
}

static wefft_status trip_enqueue(const struct trip *trip)
{
    const wefft_status status =
        wefft_execute_device(trip->plan, WEFFT_FORWARD, trip->array, trip->spectrum);
    if (status != WEFFT_OK || trip->is_operator) return status;
    return wefft_execute_device(trip->plan, WEFFT_BACKWARD, trip->spectrum, trip->array);
}

static wefft_status trip_run(struct trip *trip)
{
    trip->count++;
    return trip_enqueue(trip);
}

static void trip_check(const struct trip *trip)
{
    double *got = allocate(trip->bytes);
    int64_t wrong = 0;
    read_buffer(trip->context, trip->array, got, trip->bytes);
    for (size_t i = 0; i < trip->bytes / sizeof *got; i++)
        wrong +=
            !(fabs(got[i] / trip->start[i] / pow(GROWTH, trip->count) - 1) < 4e-15 * trip->count);
    free(got);
    require(wrong == 0, "%lld values are wrong after %d round trips", (long long)wrong,
            trip->count);
}

static void trip_restart(struct trip *trip)
{
    write_buffer(trip->context, trip->array, trip->start, trip->bytes);
    trip->count = 0;
}

static void trip_close(struct trip *trip)
{
    wefft_plan_destroy(trip->plan);
    if (trip->spectrum != trip->array) wefft_free(trip->context, trip->spectrum);
    free_buffer(trip->array);
    free(trip->start);
}

/* Returns the graph of one round trip, ready to launch. */
static struct cuda_graph *trip_capture(const struct trip *trip)
{
    struct cuda_graph *graph = NULL, *ready = NULL;
    INSIST_CUDA(cuda_extras.cuStreamBeginCapture(cuda_stream, 0));
    const wefft_status status = trip_enqueue(trip);
    const int code = cuda_extras.cuStreamEndCapture(cuda_stream, &graph);
    REQUIRE_OK(status);
    REQUIRE(code == 0);
    INSIST_CUDA(cuda_extras.cuGraphInstantiateWithFlags(&ready, graph, 0) ||
                cuda_extras.cuGraphDestroy(graph));
    return ready;
}

static bool uses_nccl(void)
{
    return context->transport.nccl_queue != NULL;
}

/* ---- No waits ---- */

/* A call that waited for the stream would never return. */
START_TEST(ten_executions_return_while_the_stream_is_held)
{
    struct trip trip = trip_open(_i);
    wefft_status status = WEFFT_OK;
    hold_stream();
    while (trip.count < (trip.is_operator ? 10 : 5) && status == WEFFT_OK)
        status = trip_run(&trip);
    const int state = cuda_driver.cuStreamQuery(cuda_stream);
    release_stream();
    REQUIRE_OK(status);
    REQUIRE(state == CUDA_ERR_NOT_READY);
    trip_check(&trip);
    trip_close(&trip);
}
END_TEST

/* Nothing but the barriers keeps the ranks in step. */
START_TEST(executions_follow_each_other_with_a_slow_rank)
{
    struct trip trip = trip_open(_i);
    wefft_status status = WEFFT_OK;
    while (trip.count < 40 && status == WEFFT_OK) {
        if (is_culprit()) hold_stream();
        for (int i = 0; i < 4; i++)
            THEN(status, trip_run(&trip));
        if (is_culprit()) usleep(1000), release_stream();
        INSIST_CUDA(cuda_driver.cuStreamSynchronize(cuda_stream));
    }
    REQUIRE_OK(status);
    trip_check(&trip);
    trip_close(&trip);
}
END_TEST

/* Then the hosts of all ranks wait, and the next execution goes back to the streams. */
START_TEST(one_rank_may_time_the_steps)
{
    struct trip trip = trip_open(NATURAL);
    double seconds[256] = {0};
    const wefft_execution timed = {WEFFT_FORWARD, .step_seconds = is_culprit() ? seconds : NULL,
                                   .src_pointer = trip.array, .dst_pointer = trip.spectrum};
    REQUIRE(wefft_plan_step_count(trip.plan, WEFFT_FORWARD) <= COUNT(seconds));
    for (; trip.count < 8; trip.count++) {
        REQUIRE_OK(trip_run(&trip));
        REQUIRE_OK(wefft_execute_with(trip.plan, &timed));
        REQUIRE_OK(wefft_execute_device(trip.plan, WEFFT_BACKWARD, trip.spectrum, trip.array));
    }
    REQUIRE(!is_culprit() || seconds[0] > 0);
    trip_check(&trip);
    trip_close(&trip);
}
END_TEST

/* The culprit's stream is far behind when the others free their memory. */
START_TEST(a_plan_may_be_destroyed_with_work_under_way)
{
    struct trip trip = trip_open(_i);
    wefft_status status = WEFFT_OK;
    if (is_culprit()) hold_stream();
    while (trip.count < 3 && status == WEFFT_OK)
        status = trip_run(&trip);
    if (is_culprit()) usleep(50000), release_stream();
    wefft_plan_destroy(trip.plan);
    trip.plan = NULL;
    REQUIRE_OK(status);
    trip_check(&trip);
    trip_close(&trip);
}
END_TEST

/* ---- Failures ---- */

/* The others wait for their streams outside wefft, and then all go on. */
START_TEST(a_failed_call_leaves_no_stream_waiting)
{
    static const char *const calls[] = {"cuLaunchKernelEx", "cuStreamBatchMemOp", "ncclSend"};
    struct trip trip = trip_open(NATURAL);
    const bool is_made =
        _i == 0 ||
        (_i == 1 ? strstr(wefft_context_way(context, 1), "stores") != NULL : uses_nccl());
    REQUIRE_OK(trip_run(&trip));
    if (rank == 0) fault_arm((struct fault){.turn = 2, .only = calls[_i]});
    const wefft_status status = trip_run(&trip);
    fault_disarm();
    REQUIRE(cuda_driver.cuStreamSynchronize(cuda_stream) == 0);
    require(rank != 0 || (status != WEFFT_OK) == is_made, "the status is %d", status);
    REQUIRE(status == WEFFT_OK || strstr(wefft_error_message(), "rank 0: "));
    REQUIRE_OK(wefft_finish(context));
    trip_restart(&trip);
    REQUIRE_OK(trip_run(&trip));
    trip_check(&trip);
    trip_close(&trip);
}
END_TEST

/* ---- Graphs ---- */

/* A plan in parts has many more messages, and so gets fewer replays. */
START_TEST(a_graph_replays_with_a_slow_rank)
{
    const int replays = _i == TRANSPOSED && !setting("TEST_SLOW_RANK", 0) ? 1000 : 30;
    struct trip trip = trip_open(_i);
    struct cuda_graph *graph = trip_capture(&trip);
    wefft_status status = WEFFT_OK;
    for (int i = 0; i < replays && status == WEFFT_OK; i++) {
        INSIST_CUDA(cuda_extras.cuGraphLaunch(graph, cuda_stream));
        trip.count++;
        if (i % 25 == 7) status = trip_run(&trip);
        if (rank != i / 100 % ranks || i % 4) continue;
        INSIST_CUDA(cuda_driver.cuStreamSynchronize(cuda_stream));
        usleep((useconds_t)(scramble((uint64_t)i) % 2000));
    }
    REQUIRE_OK(status);
    REQUIRE_OK(wefft_finish(context));
    trip_check(&trip);
    INSIST_CUDA(cuda_extras.cuGraphExecDestroy(graph));
    trip_close(&trip);
}
END_TEST

/* Each rank has one cell, which a fill and an addition multiply by 3. */
START_TEST(a_graph_holds_a_halo)
{
    enum { REPLAYS = 30 };
    const wefft_problem problem = {.kind = WEFFT_R2R, .ndim = 1, .n = {ranks}, .halo = {1}};
    double cells[3] = {-1, rank + 1, -1};
    struct trip trip = {context, .array = buffer_with(context, cells, sizeof cells)};
    trip.spectrum = trip.array;
    REQUIRE_OK(wefft_halo_create(context, &problem, &trip.plan));
    struct cuda_graph *graph = trip_capture(&trip);
    for (int i = 0; i < REPLAYS; i++) {
        if (is_culprit()) usleep(500);
        INSIST_CUDA(cuda_extras.cuGraphLaunch(graph, cuda_stream));
    }
    REQUIRE_OK(wefft_finish(context));
    read_buffer(context, trip.array, cells, sizeof cells);
    REQUIRE(cells[0] == 0 && cells[1] == (rank + 1) * pow(3, REPLAYS) && cells[2] == 0);
    INSIST_CUDA(cuda_extras.cuGraphExecDestroy(graph));
    trip_close(&trip);
}
END_TEST

/* After a failure, a graph must still be right, or else nothing may seem to work. It also outlives
 * its context here, which NCCL would wait for. */
START_TEST(a_graph_from_before_a_failure)
{
    wefft_context *own = NULL;
    REQUIRE_OK(open_context(MPI_COMM_WORLD, NULL, &own));
    struct trip trip = trip_open_in(own, TRANSPOSED);
    struct cuda_graph *graph = trip_capture(&trip);
    if (is_culprit()) fault_arm((struct fault){.turn = 1, .only = "cuLaunchKernelEx"});
    const wefft_status status = trip_run(&trip);
    fault_disarm();
    REQUIRE_FAILURE(status, WEFFT_NO_MEMORY, "launching a kernel");
    if (uses_nccl()) {
        REQUIRE_FAILURE(trip_run(&trip), WEFFT_DEVICE_ERROR, "destroy those graphs");
        REQUIRE_FAILURE(wefft_finish(own), WEFFT_DEVICE_ERROR, "destroy those graphs");
    } else {
        for (trip_restart(&trip); trip.count < 10; trip.count++)
            INSIST_CUDA(cuda_extras.cuGraphLaunch(graph, cuda_stream));
        trip_check(&trip);
    }
    trip_close(&trip);
    wefft_context_destroy(own);
    INSIST_CUDA(cuda_extras.cuGraphExecDestroy(graph));
}
END_TEST

/* ---- A GPU that dies after the calls have returned. No test can follow this one. ---- */

START_TEST(a_gpu_that_dies_later_releases_the_others)
{
    struct trip trip = trip_open(TRANSPOSED);
    struct runtime *runtime = context->device.runtime;
    const struct source source = {{"extern \"C\" __global__ void die(int unused) { __trap(); }"},
                                  "",
                                  "die",
                                  .gpu_pass = false};
    const int unused = 0;
    struct invocation trap = {NULL, &ARGUMENT(unused), 1, 1, 1};
    REQUIRE_OK(runtime->compile(runtime, &source, &trap.kernel, NULL));
    REQUIRE_OK(trip_run(&trip));
    REQUIRE_OK(wefft_finish(context));
    if (is_culprit()) hold_stream();
    REQUIRE_OK(is_culprit() ? runtime->launch(runtime, &trap, NULL) : WEFFT_OK);
    for (int i = 0; i < 3; i++)
        REQUIRE_OK(trip_run(&trip));
    if (is_culprit()) release_stream();

    /* The culprit's host is then in MPI, not in wefft. */
    if (!is_culprit()) cuda_driver.cuStreamSynchronize(cuda_stream);
    MPI_Barrier(MPI_COMM_WORLD);
    REQUIRE_FAILURE(wefft_finish(context), WEFFT_DEVICE_ERROR, "(719)");
    require_culprit_named();
    REQUIRE(trip_run(&trip) != WEFFT_OK);
    REQUIRE_FAILURE(wefft_finish(context), WEFFT_DEVICE_ERROR, "(719)");
    runtime->free_kernel(runtime, trap.kernel);
    wefft_plan_destroy(trip.plan);
    free(trip.start);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ten_executions_return_while_the_stream_is_held, 0, KINDS);
    tcase_add_loop_test(tests, executions_follow_each_other_with_a_slow_rank, 0, KINDS);
    tcase_add_test(tests, one_rank_may_time_the_steps);
    tcase_add_loop_test(tests, a_plan_may_be_destroyed_with_work_under_way, 0, 2);
    tcase_add_loop_test(tests, a_failed_call_leaves_no_stream_waiting, 0, 3);
    tcase_add_loop_test(tests, a_graph_replays_with_a_slow_rank, 0, KINDS);
    tcase_add_test(tests, a_graph_holds_a_halo);
    tcase_add_test(tests, a_graph_from_before_a_failure);
    tcase_add_test(tests, a_gpu_that_dies_later_releases_the_others);
}
