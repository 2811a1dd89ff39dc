/* What only a CUDA context has: device pointers, streams and graphs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fault.h"
#include "low_memory.h"
#include "samples.h"

enum { ROOM = 1 << 16, MIDDLE = 4112, ATTACH_GLOBAL = 1 };

/* A plan whose transform of an impulse is a constant. */
struct impulse {
    wefft_plan *plan;
    wefft_box box;
    double complex *host; /* pinned */
};

static struct impulse impulse_open(wefft_context *in)
{
    const wefft_problem problem = {.ndim = 2, .n = {6L * ranks, 20}};
    struct impulse impulse = {0};
    void *host = NULL;
    REQUIRE_OK(wefft_plan_create(in, &problem, &impulse.plan));
    REQUIRE_OK(wefft_plan_box(impulse.plan, WEFFT_INPUT, &impulse.box));
    INSIST_CUDA(cuda_driver.cuMemHostAlloc(&host, ROOM, 0));
    impulse.host = host;
    return impulse;
}

static void impulse_close(struct impulse *impulse)
{
    wefft_plan_destroy(impulse->plan);
    INSIST_CUDA(cuda_driver.cuMemFreeHost(impulse->host));
}

static void require_constant(const struct impulse *impulse, double height)
{
    bool right = true;
    for (size_t i = 0; i < impulse->box.bytes / sizeof *impulse->host; i++)
        right = right && cabs(impulse->host[i] - height) <= 1e-15 * height;
    REQUIRE(right);
}

/* Only the stream orders the upload, the transform and the download. */
static void impulse_check(const struct impulse *impulse, struct queue *stream, void *src, void *dst)
{
    static double height;
    const size_t bytes = impulse->box.bytes;
    memset(impulse->host, 0, bytes);
    height++;
    impulse->host[0] = rank == 0 ? height : 0;
    INSIST_CUDA(cuda_driver.cuMemcpyAsync(src, impulse->host, bytes, stream));
    REQUIRE_OK(wefft_execute_device(impulse->plan, WEFFT_FORWARD, src, dst));
    INSIST_CUDA(cuda_driver.cuMemcpyAsync(impulse->host, dst, bytes, stream));
    INSIST_CUDA(cuda_driver.cuStreamSynchronize(stream));
    require_constant(impulse, height);
}

static char *device_array(void)
{
    return (char *)buffer_with(context, NULL, ROOM);
}

/* ---- Pointers ---- */

enum { PLAIN, FROM_A_POOL, MANAGED, REACHABLE, KINDS };

START_TEST(any_device_pointer_serves)
{
    struct impulse impulse = impulse_open(context);
    void *arrays[2] = {0};
    for (int i = 0; i < 2; i++) {
        if (_i == PLAIN) arrays[i] = device_array();
        if (_i == FROM_A_POOL)
            INSIST_CUDA(cuda_extras.cuMemAllocAsync(&arrays[i], ROOM, cuda_stream));
        if (_i == MANAGED)
            INSIST_CUDA(cuda_extras.cuMemAllocManaged(&arrays[i], ROOM, ATTACH_GLOBAL));
        if (_i == REACHABLE) REQUIRE_OK(wefft_malloc(context, ROOM, &arrays[i]));
    }
    char *first = arrays[0], *second = arrays[1];
    impulse_check(&impulse, cuda_stream, first, second);
    impulse_check(&impulse, cuda_stream, first + MIDDLE, second + ROOM - impulse.box.bytes);
    impulse_check(&impulse, cuda_stream, first + MIDDLE, first + MIDDLE + impulse.box.bytes);
    REQUIRE_FAILURE(wefft_execute_device(impulse.plan, WEFFT_FORWARD, first, first + 16),
                    WEFFT_INVALID, "overlap");
    if (_i != REACHABLE) /* which the driver rounds up */
        REQUIRE_FAILURE(
            wefft_execute_device(impulse.plan, WEFFT_FORWARD, first, second + ROOM - 16),
            WEFFT_INVALID, "dst has 16 bytes");
    for (int i = 0; i < 2; i++) {
        if (_i == REACHABLE)
            wefft_free(context, arrays[i]);
        else
            free_buffer(arrays[i]);
    }
    impulse_close(&impulse);
}
END_TEST

static void refuse(const struct impulse *impulse, wefft_execution good, wefft_execution bad,
                   const char *words)
{
    static const char zeros[ROOM];
    static char found[ROOM];
    write_buffer(context, good.dst_pointer, zeros, ROOM);
    REQUIRE_FAILURE(wefft_execute_with(impulse->plan, is_culprit() ? &bad : &good), WEFFT_INVALID,
                    words);
    require_culprit_named();
    read_buffer(context, good.dst_pointer, found, ROOM);
    require(memcmp(found, zeros, ROOM) == 0, "%s: dst has been written", words);
}

#define REFUSE(field, value, words)         \
    do {                                    \
        wefft_execution bad = good;         \
        bad.field = value;                  \
        refuse(&impulse, good, bad, words); \
    } while (0)

/* Makes the next GPU's context current, and returns how many there are. */
static int push_another_gpu(void)
{
    struct cuda_context *other = NULL;
    int gpus = 0;
    INSIST_CUDA(cuda_driver.cuDeviceGetCount(&gpus));
    INSIST_CUDA(cuda_driver.cuDevicePrimaryCtxRetain(&other, (rank + 1) % gpus));
    INSIST_CUDA(cuda_driver.cuCtxPushCurrent(other));
    return gpus;
}

static void pop_gpu(void)
{
    struct cuda_context *popped = NULL;
    INSIST_CUDA(cuda_driver.cuCtxPopCurrent(&popped));
}

START_TEST(a_bad_pointer_is_refused_on_all_ranks)
{
    static char on_the_host[ROOM];
    struct impulse impulse = impulse_open(context);
    char *src = device_array(), *dst = device_array();
    void *abroad = NULL;
    cl_event event = NULL;
    const wefft_execution good = {
        .direction = WEFFT_FORWARD, .src_pointer = src, .dst_pointer = dst};
    memset(on_the_host, 1, ROOM);
    write_buffer(context, (cl_mem)src, on_the_host, ROOM);
    REFUSE(src_pointer, NULL, "src is NULL");
    REFUSE(src_pointer, on_the_host, "src is not a device pointer");
    REFUSE(dst_pointer, impulse.host, "dst is not a device pointer");
    REFUSE(callback_pointer, on_the_host, "callback_data is not a device pointer");
    REFUSE(src_pointer, src + 8, "not a multiple of 16 bytes");
    REFUSE(dst_offset, 4, "not a multiple of 16 bytes");
    REFUSE(src_pointer, src + ROOM - impulse.box.bytes + 16, "but needs");
    REFUSE(src_offset, SIZE_MAX - 15, "but needs");
    REFUSE(src, (cl_mem)src, "takes no cl_mem");
    REFUSE(done, &event, "use the stream");

    const int gpus = push_another_gpu();
    INSIST_CUDA(cuda_driver.cuMemAlloc(&abroad, ROOM));
    pop_gpu();
    if (gpus > 1) REFUSE(src_pointer, abroad, "src is on GPU");
    impulse_check(&impulse, cuda_stream, src, dst);
    free_buffer(abroad);
    free_buffer((cl_mem)src);
    free_buffer((cl_mem)dst);
    impulse_close(&impulse);
}
END_TEST

/* As a growing array has it: addresses are reserved, and only the first half is mapped. */
START_TEST(mapped_memory_serves_as_far_as_it_is_mapped)
{
    struct impulse impulse = impulse_open(context);
    struct cuda_access access = {CUDA_MEM_LOCATION_TYPE_DEVICE, 0,
                                 CUDA_MEM_ACCESS_FLAGS_PROT_READWRITE};
    int64_t rounded = ROOM;
    uint64_t handle = 0;
    void *start = NULL;
    INSIST_CUDA(cuda_driver.cuCtxGetDevice(&access.location));
    const int descriptor = cuda_export_memory(access.location, &rounded);
    const size_t bytes = (size_t)rounded;
    INSIST_CUDA(cuda_driver.cuMemImportFromShareableHandle(
        &handle, descriptor, CUDA_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
    INSIST_CUDA(cuda_driver.cuMemAddressReserve(&start, 2 * bytes, 0, NULL, 0));
    INSIST_CUDA(cuda_driver.cuMemMap(start, bytes, 0, handle, 0));
    INSIST_CUDA(cuda_driver.cuMemSetAccess(start, bytes, &access, 1));
    char *last = (char *)start + bytes - impulse.box.bytes;
    REQUIRE_FAILURE(wefft_execute_device(impulse.plan, WEFFT_FORWARD, start, last + 16),
                    WEFFT_INVALID, "dst ");
    impulse_check(&impulse, cuda_stream, start, last);
    INSIST_CUDA(cuda_driver.cuMemUnmap(start, bytes) ||
                cuda_driver.cuMemAddressFree(start, 2 * bytes) ||
                cuda_driver.cuMemRelease(handle) || close(descriptor));
    impulse_close(&impulse);
}
END_TEST

START_TEST(a_context_has_no_opencl_in_it)
{
    const wefft_problem problem = sample(0);
    struct trial trial = {MPI_COMM_WORLD, NULL, &problem, NULL, ON_HOST};
    cl_mem buffer = NULL;
    fault_arm((struct fault){.turn = INT64_MAX, .only = "cl"});
    REQUIRE_OK(open_context(MPI_COMM_WORLD, NULL, &trial.context));
    REQUIRE_OK(wefft_plan_create(trial.context, &problem, &trial.plan));
    trial_run(&trial, WEFFT_FORWARD);
    REQUIRE(wefft_context_runtime(trial.context) == WEFFT_CUDA &&
            !wefft_context_queue(trial.context));
    REQUIRE_FAILURE(wefft_buffer_create(trial.context, 8, &buffer), WEFFT_INVALID, "wefft_malloc");
    wefft_context_destroy(trial.context);
    REQUIRE(fault_count() == 0);
    fault_disarm();
}
END_TEST

START_TEST(the_runtime_must_suit_the_call)
{
    const wefft_problem problem = {.ndim = 1, .n = {2}, .batch = ranks};
    wefft_context *other = NULL;
    wefft_plan *plan = NULL;
    char *array = device_array();
    REQUIRE_FAILURE(wefft_context_create_on(
                        MPI_COMM_WORLD, is_culprit() ? (wefft_runtime)7 : WEFFT_CUDA, NULL, &other),
                    WEFFT_INVALID, "runtime is 7");
    REQUIRE_OK(wefft_context_create_on(MPI_COMM_WORLD, WEFFT_OPENCL, NULL, &other));
    REQUIRE_OK(wefft_plan_create(other, &problem, &plan));
    REQUIRE_FAILURE(wefft_execute_device(plan, WEFFT_FORWARD, array, array + ROOM / 2),
                    WEFFT_INVALID, "the context is on OpenCL");
    wefft_context_destroy(other);
    free_buffer((cl_mem)array);
}
END_TEST

/* ---- Streams and contexts ---- */

START_TEST(the_default_stream_serves)
{
    wefft_context *plain = NULL;
    REQUIRE_OK(wefft_context_create_on(MPI_COMM_WORLD, WEFFT_CUDA, NULL, &plain));
    struct impulse impulse = impulse_open(plain);
    char *array = device_array();
    impulse_check(&impulse, NULL, array, array + ROOM / 2);

    /* A wait for it would spoil the capture of a stream that blocks with it. */
    struct queue *blocking = NULL;
    struct cuda_graph *graph = NULL;
    INSIST_CUDA(cuda_extras.cuStreamCreate(&blocking, 0) ||
                cuda_extras.cuStreamBeginCapture(blocking, 0));
    const wefft_status status = wefft_finish(plain);
    REQUIRE(cuda_extras.cuStreamEndCapture(blocking, &graph) == 0);
    REQUIRE_FAILURE(status, WEFFT_UNSUPPORTED, "being captured");
    INSIST_CUDA(cuda_extras.cuGraphDestroy(graph) || cuda_driver.cuStreamDestroy(blocking));
    free_buffer((cl_mem)array);
    impulse_close(&impulse);
    wefft_context_destroy(plain);
}
END_TEST

/* With no context current, and then with another GPU's. */
START_TEST(the_threads_context_stays_as_it_is)
{
    const wefft_problem problem = sample(0);
    struct trial trial = {MPI_COMM_WORLD, NULL, &problem, NULL, ON_HOST};
    struct cuda_context *own = NULL, *before = NULL, *after = NULL;
    wefft_context *refused = NULL;
    INSIST_CUDA(cuda_driver.cuCtxGetCurrent(&own));
    INSIST_CUDA(cuda_extras.cuCtxSetCurrent(NULL));
    REQUIRE_OK(wefft_context_create_on(MPI_COMM_WORLD, WEFFT_CUDA, _i ? cuda_stream : NULL,
                                       &trial.context));
    INSIST_CUDA(cuda_driver.cuCtxGetCurrent(&after));
    REQUIRE(after == NULL);

    if (push_another_gpu() > 1)
        REQUIRE_FAILURE(open_context(MPI_COMM_WORLD, NULL, &refused), WEFFT_INVALID,
                        "stream does not belong");
    INSIST_CUDA(cuda_driver.cuCtxGetCurrent(&before));
    REQUIRE_OK(wefft_plan_create(trial.context, &problem, &trial.plan));
    trial_run(&trial, WEFFT_FORWARD);
    wefft_context_destroy(trial.context);
    INSIST_CUDA(cuda_driver.cuCtxGetCurrent(&after));
    pop_gpu();
    INSIST_CUDA(cuda_extras.cuCtxSetCurrent(own));
    REQUIRE(after == before);
}
END_TEST

/* ---- Graphs. In the global mode, any wait or allocation spoils the capture. ---- */

static void launch_twice(struct cuda_graph *graph, char *array, const float *input, float *output)
{
    struct cuda_graph *ready = NULL;
    INSIST_CUDA(cuda_extras.cuGraphInstantiateWithFlags(&ready, graph, 0));
    for (int turn = 0; turn < 2; turn++) {
        write_buffer(context, (cl_mem)array, input, ROOM);
        INSIST_CUDA(cuda_extras.cuGraphLaunch(ready, cuda_stream));
        read_buffer(context, (cl_mem)array, output, ROOM);
    }
    INSIST_CUDA(cuda_extras.cuGraphExecDestroy(ready));
    INSIST_CUDA(cuda_extras.cuGraphDestroy(graph));
}

/* The real transform lies at an odd offset, so its first execution also builds kernels. */
START_TEST(a_graph_does_what_the_call_does)
{
    static float input[ROOM / sizeof(float)], wanted[COUNT(input)], got[COUNT(input)];
    const wefft_problem problems[] = {
        sample(0),
        sample(5),
        sample(7),
        {.kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {31, 13}, .low_memory = true}};
    const wefft_problem *problem = &problems[_i];
    wefft_plan *plan = NULL;
    struct cuda_graph *graph = NULL;
    limit_scratch(problem->low_memory ? 2048 : 0);
    char *array = device_array(), *dst = array + (problem->kind == WEFFT_R2C ? 8 : 0);
    char *src = problem->low_memory ? dst : dst + ROOM / 2;
    for (int i = 0; i < COUNT(input); i++) /* two of these also make a double */
        input[i] = 1 + (float)draw(0, 1023) / 1024;
    REQUIRE_OK(wefft_plan_create(context, problem, &plan));

    INSIST_CUDA(cuda_extras.cuStreamBeginCapture(cuda_stream, 0));
    const wefft_status status = wefft_execute_device(plan, WEFFT_FORWARD, src, dst);
    REQUIRE(cuda_extras.cuStreamEndCapture(cuda_stream, &graph) == 0);
    REQUIRE_OK(status);
    launch_twice(graph, array, input, got);

    write_buffer(context, (cl_mem)array, input, ROOM);
    REQUIRE_OK(wefft_execute_device(plan, WEFFT_FORWARD, src, dst));
    read_buffer(context, (cl_mem)array, wanted, ROOM);
    REQUIRE(memcmp((void *)got, (void *)wanted, ROOM) == 0 &&
            memcmp((void *)got, (void *)input, ROOM) != 0);
    free_buffer((cl_mem)array);
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(a_graph_may_allocate_the_arrays)
{
    static float input[ROOM / sizeof(float)], got[COUNT(input)];
    const double complex height = 3;
    struct impulse impulse = impulse_open(context);
    struct cuda_graph *graph = NULL;
    char *array = device_array();
    void *own = NULL;
    memcpy(input, &height, sizeof height);
    INSIST_CUDA(cuda_extras.cuStreamBeginCapture(cuda_stream, 0));
    INSIST_CUDA(cuda_extras.cuMemAllocAsync(&own, ROOM, cuda_stream));
    char *later = (char *)own + MIDDLE;
    const wefft_status statuses[] = {
        wefft_execute_device(impulse.plan, WEFFT_FORWARD, array, later),
        wefft_execute_device(impulse.plan, WEFFT_FORWARD, later, later + 16),
        wefft_execute_device(impulse.plan, WEFFT_FORWARD, input, later)};
    INSIST_CUDA(cuda_driver.cuMemcpyAsync(array, later, impulse.box.bytes, cuda_stream));
    INSIST_CUDA(cuda_extras.cuMemFreeAsync(own, cuda_stream));
    REQUIRE(cuda_extras.cuStreamEndCapture(cuda_stream, &graph) == 0);
    REQUIRE(statuses[0] == WEFFT_OK && statuses[1] == WEFFT_INVALID);
    REQUIRE_FAILURE(statuses[2], WEFFT_INVALID, "src is not a device pointer");
    launch_twice(graph, array, input, got);
    memcpy(impulse.host, got, impulse.box.bytes);
    require_constant(&impulse, creal(height));
    free_buffer((cl_mem)array);
    impulse_close(&impulse);
}
END_TEST

START_TEST(a_call_that_must_wait_leaves_the_capture_whole)
{
    const wefft_problem problem = sample(0);
    struct impulse impulse = impulse_open(context);
    char *array = device_array();
    double seconds[16];
    const wefft_execution execution = {.direction = WEFFT_FORWARD,
                                       .step_seconds = ranks == 1 ? seconds : NULL,
                                       .src_pointer = array,
                                       .dst_pointer = array + ROOM / 2};
    wefft_plan *plan = NULL;
    void *more = NULL;
    struct cuda_graph *graph = NULL;
    if (is_culprit()) INSIST_CUDA(cuda_extras.cuStreamBeginCapture(cuda_stream, 0));
    const wefft_status statuses[] = {wefft_execute_with(impulse.plan, &execution),
                                     wefft_execute_host(impulse.plan, WEFFT_FORWARD, impulse.host,
                                                        (char *)impulse.host + ROOM / 2),
                                     wefft_plan_create(context, &problem, &plan),
                                     wefft_malloc(context, 8, &more), wefft_finish(context)};
    REQUIRE(!is_culprit() || cuda_extras.cuStreamEndCapture(cuda_stream, &graph) == 0);
    for (int i = 0; i < COUNT(statuses); i++)
        REQUIRE_FAILURE(statuses[i], WEFFT_UNSUPPORTED, "being captured");
    if (graph) INSIST_CUDA(cuda_extras.cuGraphDestroy(graph));
    impulse_check(&impulse, cuda_stream, array, array + ROOM / 2);
    free_buffer((cl_mem)array);
    impulse_close(&impulse);
}
END_TEST

/* Between ranks 0 and 1. Other pairs may have another way, but all ranks must run the same tests.
 */
static char first_way[128];

/* The `streams` suite has the ways that a graph can hold. */
START_TEST(a_way_that_must_wait_is_named)
{
    struct impulse impulse = impulse_open(context);
    char *array = device_array();
    struct cuda_graph *graph = NULL;
    INSIST_CUDA(cuda_extras.cuStreamBeginCapture(cuda_stream, 0));
    const wefft_status status =
        wefft_execute_device(impulse.plan, WEFFT_FORWARD, array, array + ROOM / 2);
    REQUIRE(cuda_extras.cuStreamEndCapture(cuda_stream, &graph) == 0);
    REQUIRE_FAILURE(status, WEFFT_UNSUPPORTED, first_way);
    INSIST_CUDA(cuda_extras.cuGraphDestroy(graph));
    free_buffer((cl_mem)array);
    impulse_close(&impulse);
}
END_TEST

/* ---- Callbacks ---- */

/* The caller's product of two double2 is complex, and must not reach wefft's kernels. */
START_TEST(a_callback_is_cuda_cpp)
{
    const wefft_problem problem = {
        .ndim = 2,
        .n = {6L * ranks, 20},
        .forward_load = "load",
        .callback_source = "__device__ double2 operator*(double2 a, double2 b)\n"
                           "{ return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }\n"
                           "WEFFT_CONSTANT wefft_complex unit[] = {WEFFT_COMPLEX(0, 1)};\n"
                           "template <class T> __device__ T squared(T z) { return z * z; }\n"
                           "__device__ double2 load(const wefft_access *at)\n"
                           "{ double2 z = squared(unit[0]) * wefft_load(at); z *= 2.0; "
                           "return -z / 2.0; }\n"};
    struct trial trial = {MPI_COMM_WORLD, context, &problem, NULL, IN_BUFFERS};
    REQUIRE_OK(wefft_plan_create(context, &problem, &trial.plan));
    trial_run(&trial, WEFFT_FORWARD);
    wefft_plan_destroy(trial.plan);
}
END_TEST

/* In C++ that is a comma expression, which would silently lose the real part. */
START_TEST(opencls_vector_literal_does_not_build)
{
    const wefft_problem problem = {
        .ndim = 1,
        .n = {64},
        .forward_load = "load",
        .callback_source =
            "wefft_complex load(const wefft_access *at) { return (wefft_complex)(1, 0); }"};
    wefft_plan *plan = NULL;
    REQUIRE_FAILURE(wefft_plan_create(context, &problem, &plan), WEFFT_DEVICE_ERROR,
                    "callback_source");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_device_pointer_serves, 0, KINDS);
    tcase_add_test(tests, a_bad_pointer_is_refused_on_all_ranks);
    tcase_add_test(tests, mapped_memory_serves_as_far_as_it_is_mapped);
    tcase_add_test(tests, a_context_has_no_opencl_in_it);
    if (ranks == 2) tcase_add_test(tests, the_runtime_must_suit_the_call);
    tcase_add_test(tests, the_default_stream_serves);
    tcase_add_loop_test(tests, the_threads_context_stays_as_it_is, 0, 2);
    if (ranks == 1) tcase_add_loop_test(tests, a_graph_does_what_the_call_does, 0, 4);
    if (ranks == 1) tcase_add_test(tests, a_graph_may_allocate_the_arrays);
    tcase_add_test(tests, a_call_that_must_wait_leaves_the_capture_whole);
    snprintf(first_way, sizeof first_way, "%s", wefft_context_way(context, 1 % ranks));
    MPI_Bcast(first_way, sizeof first_way, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (ranks > 1 && !strstr(first_way, "stores") && !strstr(first_way, "NCCL"))
        tcase_add_test(tests, a_way_that_must_wait_is_named);
    tcase_add_test(tests, a_callback_is_cuda_cpp);
    tcase_add_test(tests, opencls_vector_literal_does_not_build);
}
