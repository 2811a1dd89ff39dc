/* Times transposes of about 1 GiB on one device, in copies of the same array: out of place, and
 * each way in place. An argument picks the shapes whose names contain it. */
#include <stdlib.h>
#include <string.h>

#include "helpers.h"

enum { RUNS = 7, BURST = 4 };

static const struct shape {
    const char *name;
    int64_t n[2][2]; /* by wefft_precision */
    bool low_memory;
} shapes[] = {
    {"out of place", {{8192, 8192}, {8192, 16384}}, false},
    {"square", {{8192, 8192}, {11584, 11584}}, true},
    {"odd square", {{8191, 8191}, {11585, 11585}}, true},
    {"1:2", {{5792, 11584}, {8192, 16384}}, true},
    {"2:1", {{11584, 5792}, {16384, 8192}}, true},
    {"1:3", {{4736, 14208}, {6688, 20064}}, true},
    {"1:10", {{2592, 25920}, {3664, 36640}}, true},
    {"odd 1:10", {{2591, 25910}, {3663, 36630}}, true},
    {"divisor", {{12000, 5000}, {12000, 5000}}, true},
    {"coprime", {{7919, 8191}, {7919, 8191}}, true},
    {"coprime, tall", {{8191, 7919}, {8191, 7919}}, true},
    {"skinny", {{2, 1 << 25}, {2, 1 << 26}}, true},
};

static wefft_context *context;
static cl_mem buffers[2];

/* The median time of the plan or, without one, of a copy. */
static double seconds_of(wefft_plan *plan, cl_mem dst, size_t bytes)
{
    double times[RUNS];
    for (int run = 0; run < RUNS; run++) {
        const double start = MPI_Wtime();
        for (int i = 0; i < BURST; i++)
            if (plan)
                check(wefft_execute(plan, WEFFT_FORWARD, buffers[0], dst));
            else
                insist(!clEnqueueCopyBuffer(wefft_context_queue(context), buffers[0], dst, 0, 0,
                                            bytes, 0, NULL, NULL),
                       "cannot copy");
        check(wefft_finish(context));
        times[run] = (MPI_Wtime() - start) / BURST;
    }
    return median(times, RUNS);
}

static void print_steps(wefft_plan *plan, cl_mem dst, double copy)
{
    double seconds[8];
    const size_t count = wefft_plan_step_count(plan, WEFFT_FORWARD);
    insist(count <= sizeof seconds / sizeof *seconds, "too many steps");
    check(wefft_execute_with(plan, &(wefft_execution){.direction = WEFFT_FORWARD,
                                                      .src = buffers[0],
                                                      .dst = dst,
                                                      .step_seconds = seconds}));
    for (size_t i = 0; i < count; i++)
        printf("%s %s %.2f", i ? "," : " ", wefft_plan_step_name(plan, WEFFT_FORWARD, i),
               seconds[i] / copy);
}

static void time_shape(const struct shape *shape, wefft_precision precision, bool twiddle)
{
    const int64_t *n = shape->n[precision];
    const wefft_problem problem = {.kind = WEFFT_TRANSPOSE,
                                   .precision = precision,
                                   .ndim = 2,
                                   .n = {n[0], n[1]},
                                   .low_memory = shape->low_memory,
                                   .twiddle = twiddle};
    cl_mem dst = buffers[!shape->low_memory];
    wefft_plan *plan = NULL;
    wefft_box box;
    check(wefft_plan_create(context, &problem, &plan));
    check(wefft_plan_box(plan, WEFFT_INPUT, &box));
    const double copy = seconds_of(NULL, buffers[1], box.bytes), time = seconds_of(plan, dst, 0);
    printf("%-13s %5ld x %-8ld %s %-8s %5.2f copies %5.1f MiB", shape->name, (long)n[0], (long)n[1],
           precision == WEFFT_F32 ? "single" : "double", twiddle ? "twiddled" : "", time / copy,
           (double)wefft_plan_workspace_bytes(plan) / (1 << 20));
    print_steps(plan, dst, copy);
    printf("\n");
    wefft_plan_destroy(plan);
}

/* Zeros can move faster than real data. As doubles and as floats, these are all near 1. */
static void fill_buffers(void)
{
    const size_t bytes = (size_t)1040 << 20;
    uint32_t *words = malloc(bytes), state = 1;
    insist(words != NULL, "out of memory");
    for (size_t i = 0; i < bytes / sizeof *words; i++) {
        state = state * 1664525 + 1013904223;
        words[i] = 0x3f800000 | state >> 9;
    }
    for (int i = 0; i < 2; i++) {
        check(wefft_buffer_create(context, bytes, &buffers[i]));
        insist(!clEnqueueWriteBuffer(wefft_context_queue(context), buffers[i], CL_TRUE, 0, bytes,
                                     words, 0, NULL, NULL),
               "cannot fill a buffer");
    }
    free(words);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    check(wefft_context_create(MPI_COMM_SELF, NULL, &context));
    printf("%s\n", wefft_context_device_name(context));
    fill_buffers();
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        for (int variant = 0; variant < 4 && strstr(shapes[i].name, argc > 1 ? argv[1] : "");
             variant++)
            time_shape(&shapes[i], (wefft_precision)(variant / 2), variant % 2);
    wefft_context_destroy(context);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
