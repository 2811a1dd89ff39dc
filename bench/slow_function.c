/* How well a GPU's passes hide behind the shared route. It times u x omega with a function that is
 * made as slow as the transfers. Perfect overlap would give a ratio of 1, and none 2.
 * Usage: mpirun -np 2 slow_function opencl|cuda [SIDE [TUNING...]] */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tool/arrays.h"
#include "tool/operators.h"

/* The loop converges to 1, but the compiler cannot know that. */
static const char source[] =
    "void slow_cross(const wefft_access *at, const wefft_real *in, wefft_real *out) {\n"
    "    wefft_real one = 1 + in[0] * at->values[1];\n"
    "    for (int i = 0; i < (int)at->values[0]; i++) one = one * at->values[2] + at->values[2];\n"
    "    out[0] = one * (in[1] * in[5] - in[2] * in[4]);\n"
    "    out[1] = in[2] * in[3] - in[0] * in[5];\n"
    "    out[2] = in[0] * in[4] - in[1] * in[3];\n"
    "}\n";

struct job {
    wefft_context *context;
    wefft_plan *plan;
    void *src, *dst;
    size_t result_bytes;
};

static void insist(bool holds)
{
    if (holds) return;
    fprintf(stderr, "slow_function: %s\n",
            *wefft_error_message() ? wefft_error_message() : "failed");
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static struct job job_create(bool cuda, int64_t side, const char *route, const char *tuning)
{
    struct job job = {0};
    wefft_problem problem = {.ndim = 3, .n = {side, side, side}, .order = WEFFT_TRANSPOSED};
    wefft_pointwise function = standard_operator(OPERATOR_CROSS, &problem);
    wefft_box in, out;
    function.source = source;
    function.function = "slow_cross";
    setenv("WEFFT_ROUTE", route, 1);
    setenv("WEFFT_TUNING", tuning, 1);
    insist(!arrays_open_context(cuda ? WEFFT_CUDA : WEFFT_OPENCL, &job.context));
    insist(!wefft_operator_create(job.context, &problem, &function, &job.plan));
    insist(!wefft_plan_box(job.plan, WEFFT_INPUT, &in) &&
           !wefft_plan_box(job.plan, WEFFT_OUTPUT, &out));
    job.result_bytes = out.bytes;
    job.src = array_create(job.context, in.bytes, false);
    job.dst = array_create(job.context, out.bytes, false);
    double *data = malloc(in.bytes);
    unsigned short seed[3] = {(unsigned short)in.start[1]};
    insist(data && job.src && job.dst);
    for (size_t i = 0; i < in.bytes / sizeof *data; i++)
        data[i] = erand48(seed) - 0.5;
    insist(array_move(job.context, job.src, data, in.bytes, true));
    free(data);
    return job;
}

static void job_destroy(const struct job *job)
{
    array_destroy(job->context, job->src, false);
    array_destroy(job->context, job->dst, false);
    wefft_context_destroy(job->context);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median in ms, which is the same on all ranks. */
static double time_job(const struct job *job, double turns)
{
    enum { RUNS = 7 };
    double times[RUNS];
    wefft_execution execution = {.direction = WEFFT_FORWARD, .values = {turns, 0, 0.5}};
    arrays_assign(job->context, job->src, job->dst, &execution);
    for (int run = 0; run < RUNS; run++) {
        const double start = MPI_Wtime();
        insist(!wefft_execute_with(job->plan, &execution) && !wefft_finish(job->context));
        times[run] = 1e3 * (MPI_Wtime() - start);
    }
    MPI_Allreduce(MPI_IN_PLACE, times, RUNS, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    qsort(times, RUNS, sizeof *times, compare_times);
    return times[RUNS / 2];
}

static double *result_of(const struct job *job)
{
    double *data = malloc(job->result_bytes);
    insist(data && array_move(job->context, job->dst, data, job->result_bytes, false));
    return data;
}

/* Relative, in the L2 norm. */
static double difference(const struct job *job, const double *wanted)
{
    double *got = result_of(job), sums[2] = {0};
    for (size_t i = 0; i < job->result_bytes / sizeof *got; i++) {
        sums[0] += (got[i] - wanted[i]) * (got[i] - wanted[i]);
        sums[1] += wanted[i] * wanted[i];
    }
    free(got);
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(sums[0] / sums[1]);
}

/* The passes alone are timed on the direct route, which on one GPU has no transfers. The transfers
 * alone are what the shared route adds to that, in one part and with a fast function. */
int main(int argc, char **argv)
{
    enum { FITS = 3 };
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const bool cuda = argc > 1 && strcmp(argv[1], "cuda") == 0;
    const int64_t side = argc > 2 ? strtol(argv[2], NULL, 10) : 512;
    const struct job direct = job_create(cuda, side, "direct", ""),
                     whole = job_create(cuda, side, "shared", "parts=1");
    const double fast = time_job(&direct, 0), transfers = time_job(&whole, 0) - fast;
    double turns = 100, passes = time_job(&direct, turns);
    for (int fit = 0; fit < FITS && passes > fast && transfers > fast; fit++) {
        turns = ceil(turns * (transfers - fast) / (passes - fast));
        passes = time_job(&direct, turns);
    }
    const double longer = fmax(passes, transfers), unsplit = time_job(&whole, turns);
    double *wanted = result_of(&direct);
    if (rank == 0)
        printf("%s, %s, %d^3: passes %.1f ms, transfers %.1f ms\n%-10s %8.1f ms, ratio %.2f\n",
               wefft_context_device_name(direct.context), cuda ? "CUDA" : "OpenCL", (int)side,
               passes, transfers, "parts=1", unsplit, unsplit / longer);
    job_destroy(&direct);
    job_destroy(&whole);

    bool correct = true;
    for (int i = 2; i < argc || i == 2; i++) {
        const struct job split = job_create(cuda, side, "shared", i > 2 ? argv[i] : "");
        const double time = time_job(&split, turns), error = difference(&split, wanted);
        correct = correct && error < 1e-14;
        if (rank == 0)
            printf("%-10s %8.1f ms, ratio %.2f, %zu steps, difference %.0e\n",
                   i > 2 ? argv[i] : "default", time, time / longer,
                   wefft_plan_step_count(split.plan, WEFFT_FORWARD), error);
        job_destroy(&split);
    }
    free(wanted);
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
