/* How many calls an execution makes of the driver and of MPI. All pairs must take the same way. */
#include <stdlib.h>
#include <string.h>

#include "fault.h"
#include "trial.h"

/* In the second execution of a plan, on buffers of wefft's. */
static int64_t count_calls(wefft_context *on, const wefft_problem *problem, const char *name)
{
    wefft_plan *plan = NULL;
    wefft_box box;
    cl_mem src = NULL, dst = NULL;
    REQUIRE_OK(wefft_plan_create(on, problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &box));
    REQUIRE_OK(create_reachable(on, box.bytes, &src));
    REQUIRE_OK(create_reachable(on, 2 * box.bytes, &dst));
    REQUIRE_OK(execute_on(plan, WEFFT_FORWARD, src, dst));
    fault_arm((struct fault){.turn = INT64_MAX, .only = name});
    const wefft_status ran = execute_on(plan, WEFFT_FORWARD, src, dst);
    const int64_t count = fault_count();
    fault_disarm();
    wefft_buffer_destroy(on, src);
    wefft_buffer_destroy(on, dst);
    wefft_plan_destroy(plan);
    REQUIRE_OK(ran);
    return count;
}

static int64_t count_transfers(const wefft_problem *problem)
{
    if (on_cuda) return count_calls(context, problem, "cuMemcpy");
    return count_calls(context, problem, "clEnqueueRead") +
           count_calls(context, problem, "clEnqueueWrite");
}

static bool way_has(const char *word)
{
    return strstr(wefft_context_way(context, (rank + 1) % ranks), word) != NULL;
}

/* Pieces of 16 KiB, which the next pass reads, or which are unpacked. */
START_TEST(small_pieces_share_their_transfers)
{
    const wefft_problem problem = {.kind = _i ? WEFFT_TRANSPOSE : WEFFT_C2C,
                                   .ndim = 2,
                                   .n = {32L * ranks, 32L * ranks},
                                   .order = _i ? WEFFT_NATURAL : WEFFT_TRANSPOSED};
    verify(&problem);
    const int64_t transfers = count_transfers(&problem);
    require(transfers >= 2 && transfers <= 4, "%lld transfers", (long long)transfers);
}
END_TEST

START_TEST(messages_by_address_take_no_transfer)
{
    const wefft_problem line = {.ndim = 1, .n = {1024L * ranks * ranks}};
    verify(&line);
    REQUIRE(count_transfers(&line) == 0);
    REQUIRE(on_cuda || count_calls(context, &line, "clEnqueueCopy") == 0);
}
END_TEST

/* The sum of the column "messages" over the forward steps, as described with these settings. */
static int64_t modelled_messages(const wefft_problem *problem, const char *settings)
{
    wefft_machine machine;
    char *text = NULL;
    size_t size = 0;
    REQUIRE_OK(wefft_context_machine(context, &machine));
    FILE *stream = open_memstream(&text, &size);
    add_tuning(settings);
    const wefft_status status = wefft_problem_describe(problem, &machine, stream);
    add_tuning("");
    fclose(stream);
    int64_t count = 0;
    char *rest = NULL;
    const char *row = strtok_r(strstr(text, "\nforward"), "\n", &rest);
    const ptrdiff_t column = strstr(row, "messages") - row;
    for (; row && !strstr(row, "predicted total"); row = strtok_r(NULL, "\n", &rest)) {
        char field[sizeof "messages"];
        snprintf(field, sizeof field, "%s", row + column);
        count += strtol(field, NULL, 10);
    }
    free(text);
    REQUIRE_OK(status);
    return count;
}

/* In one part, in several, and in as many as the measured link calls for. */
START_TEST(the_model_counts_the_messages_that_are_sent)
{
    const char *settings = (const char *[]){"parts=1", "parts=2", ""}[_i];
    const wefft_problem problem = {.kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {1500, 1200}};
    retune(settings);
    const int64_t modelled = modelled_messages(&problem, settings);
    const int64_t sent = count_calls(context, &problem, "MPI_Is");
    require(sent == modelled, "%lld are sent, and %lld modelled", (long long)sent,
            (long long)modelled);
    REQUIRE(_i > 0 || (sent > 0) != way_has("stores"));
}
END_TEST

/* One reduction to start and one to end. An exchange by stores lets the queue run empty once, even
 * if it lands in the caller's array, as the second one does in natural order. Under CUDA it never
 * does. */
START_TEST(an_execution_has_few_collective_calls)
{
    const wefft_problem problem = {
        .ndim = 2, .n = {24, 20}, .order = _i ? WEFFT_NATURAL : WEFFT_TRANSPOSED};
    const int exchanges = way_has("stores") ? 1 + _i : 0;
    REQUIRE(count_calls(context, &problem, "MPI_Allreduce") == 2);
    REQUIRE(count_calls(context, &problem, "MPI_Allgather") == (exchanges > 1));
    REQUIRE(count_calls(context, &problem, on_cuda ? "cuStreamSynchronize" : "clFinish") ==
            (on_cuda ? 0 : exchanges));
    REQUIRE(!on_cuda || !exchanges || count_calls(context, &problem, "MPI_Barrier") == 0);
}
END_TEST

/* It has two workspaces, so peers need not ask before they store. One with a limit has only one. */
START_TEST(a_small_plan_has_one_barrier)
{
    wefft_problem problem = {.ndim = 2, .n = {24, 20}, .order = WEFFT_TRANSPOSED};
    const char *barrier = on_cuda ? "cuStreamBatchMemOp" : "MPI_Barrier";
    REQUIRE(count_calls(context, &problem, barrier) == 1);
    problem.workspace_limit = 1 << 20;
    REQUIRE(count_calls(context, &problem, barrier) == 2);
}
END_TEST

/* ---- Calls that a GPU's driver needs ---- */

/* NVIDIA's driver leaks in each acquisition of shared memory, which starts with this lookup. */
START_TEST(an_execution_acquires_no_memory)
{
    const wefft_problem problem = {.ndim = 2, .n = {24, 20}};
    REQUIRE(count_calls(context, &problem, "clGetExtensionFunctionAddress") == 0);
}
END_TEST

/* In a staged transpose of several slices, on a GPU that takes a while. */
static int64_t calls_in_an_exchange(const char *name)
{
    static const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
    const wefft_problem problem = {
        .kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {256L * ranks, 256}, .batch = 8};
    wefft_context *staged = NULL;
    fault_pretend(CL_DEVICE_TYPE, &gpu, sizeof gpu);
    const wefft_status status = open_context(MPI_COMM_WORLD, NULL, &staged);
    fault_pretend(CL_DEVICE_TYPE, NULL, 0);
    REQUIRE_OK(status);
    const int64_t count = count_calls(staged, &problem, name);
    wefft_context_destroy(staged);
    return count;
}

START_TEST(a_rank_that_waits_for_a_gpu_yields)
{
    REQUIRE(calls_in_an_exchange("sched_yield") > 0);
}
END_TEST

/* Each download and each upload has a flush too. One more kernel unpacks. */
START_TEST(each_slice_is_flushed)
{
    const int64_t slices = calls_in_an_exchange("clEnqueueNDRangeKernel") - 1;
    const int64_t downloads = calls_in_an_exchange("clEnqueueReadBuffer");
    REQUIRE(slices == 8 && calls_in_an_exchange("clFlush") >= slices + 2 * downloads);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_model_counts_the_messages_that_are_sent, 0, 3);
    tcase_add_loop_test(tests, an_execution_has_few_collective_calls, 0, 2);
    if (!on_cuda) tcase_add_test(tests, an_execution_acquires_no_memory);
    if (way_has("stores") && way_has("GPU")) tcase_add_test(tests, a_small_plan_has_one_barrier);
    if (way_has("host")) tcase_add_loop_test(tests, small_pieces_share_their_transfers, 0, 2);
    if (way_has("straight") || way_has("aware"))
        tcase_add_test(tests, messages_by_address_take_no_transfer);
    if (on_cuda || ranks > 2 || !way_has("staged")) return;
    tcase_add_test(tests, a_rank_that_waits_for_a_gpu_yields);
    tcase_add_test(tests, each_slice_is_flushed);
}
