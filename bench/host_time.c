/* What executions cost when they follow each other with no wait: the time until a call returns, and
 * the time of an execution. Each result is compared with that of the shared route.
 * Usage: mpirun -np P host_time opencl|cuda [LARGE_SIDE] */
#include <stdlib.h>
#include <string.h>

#include "helpers.h"
#include "timed_job.h"
#include "tool/operators.h"

enum { BURST = 10, BURSTS = 9 };

/* In seconds: the medians of the slowest rank. */
static void time_bursts(const struct timed_job *job, double *call, double *execution)
{
    double calls[BURSTS], executions[BURSTS];
    for (int burst = 0; burst < BURSTS; burst++) {
        check(wefft_finish(job->context));
        const double start = MPI_Wtime();
        for (int i = 0; i < BURST; i++)
            check(wefft_execute_with(job->plan, &job->execution));
        calls[burst] = (MPI_Wtime() - start) / BURST;
        check(wefft_finish(job->context));
        executions[burst] = (MPI_Wtime() - start) / BURST;
    }
    MPI_Allreduce(MPI_IN_PLACE, calls, BURSTS, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, executions, BURSTS, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    *call = median(calls, BURSTS);
    *execution = median(executions, BURSTS);
}

static double difference_from_shared(const struct timed_job *job, const wefft_problem *problem,
                                     const wefft_pointwise *pointwise)
{
    const char *route = getenv("WEFFT_ROUTE");
    char *usual = strdup(route ? route : "");
    insist(usual != NULL, "out of memory");
    setenv("WEFFT_ROUTE", "shared", 1);
    const struct timed_job other =
        timed_job_create(wefft_context_runtime(job->context), problem, pointwise);
    setenv("WEFFT_ROUTE", usual, 1);
    free(usual);
    timed_job_run(&other, 1);
    const double difference = timed_job_difference(job, &other);
    timed_job_destroy(&other);
    return difference;
}

static bool run_case(wefft_runtime runtime, bool is_operator, int64_t side)
{
    wefft_problem problem = {.ndim = 3, .n = {side, side, side}, .order = WEFFT_TRANSPOSED};
    const wefft_pointwise pointwise =
        is_operator ? standard_operator(OPERATOR_CROSS, &problem) : (wefft_pointwise){0};
    const struct timed_job job = timed_job_create(runtime, &problem, &pointwise);
    double call = 0, execution = 0;
    int rank = 0, ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    time_bursts(&job, &call, &execution);
    const double difference = difference_from_shared(&job, &problem, &pointwise);
    if (rank == 0)
        printf("%s, %d ranks, %s: %s %d^3: call %.0f us, execution %.3f ms, difference %.0e\n",
               wefft_context_device_name(job.context), ranks,
               wefft_context_way(job.context, ranks - 1), is_operator ? "u x omega" : "complex",
               (int)side, 1e6 * call, 1e3 * execution, difference);
    timed_job_destroy(&job);
    return difference < 1e-14;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const wefft_runtime runtime =
        argc > 1 && strcmp(argv[1], "cuda") == 0 ? WEFFT_CUDA : WEFFT_OPENCL;
    const int64_t large = argc > 2 ? strtol(argv[2], NULL, 10) : 512;
    bool correct = true;
    for (int i = 0; i < 4; i++)
        correct &= run_case(runtime, i >= 2, i % 2 ? large : large / 4);
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
