#include "timed_job.h"

#include <math.h>

#include "helpers.h"
#include "tool/arrays.h"

struct timed_job timed_job_create(wefft_runtime runtime, const wefft_problem *problem,
                                  const wefft_pointwise *pointwise)
{
    struct timed_job job = {.execution.direction = WEFFT_FORWARD};
    wefft_box in, out;
    check(arrays_open_context(runtime, &job.context));
    check(pointwise->function ? wefft_operator_create(job.context, problem, pointwise, &job.plan)
                              : wefft_plan_create(job.context, problem, &job.plan));
    check(wefft_plan_box(job.plan, WEFFT_INPUT, &in));
    check(wefft_plan_box(job.plan, WEFFT_OUTPUT, &out));
    job.source_bytes = in.bytes;
    job.result_bytes = out.bytes;
    job.src = array_create(job.context, in.bytes, false);
    job.dst = array_create(job.context, out.bytes, false);
    arrays_assign(job.context, job.src, job.dst, &job.execution);
    double *data = malloc(in.bytes);
    unsigned short seed[3] = {(unsigned short)(in.start[0] + in.start[1])};
    insist(data && job.src && job.dst, "out of memory");
    for (size_t i = 0; i < in.bytes / sizeof *data; i++)
        data[i] = erand48(seed) - 0.5;
    insist(array_move(job.context, job.src, data, in.bytes, true), "cannot upload the input");
    free(data);
    return job;
}

void timed_job_destroy(const struct timed_job *job)
{
    array_destroy(job->context, job->src, false);
    array_destroy(job->context, job->dst, false);
    wefft_context_destroy(job->context);
}

double timed_job_run(const struct timed_job *job, int runs)
{
    enum { MOST_RUNS = 15 };
    double times[MOST_RUNS];
    check(wefft_finish(job->context));
    for (int run = 0; run < runs; run++) {
        const double start = MPI_Wtime();
        check(wefft_execute_with(job->plan, &job->execution));
        check(wefft_finish(job->context));
        times[run] = 1e3 * (MPI_Wtime() - start);
    }
    MPI_Allreduce(MPI_IN_PLACE, times, runs, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return median(times, (size_t)runs);
}

static double *result_of(const struct timed_job *job)
{
    double *data = malloc(job->result_bytes);
    insist(data && array_move(job->context, job->dst, data, job->result_bytes, false),
           "cannot download the result");
    return data;
}

double timed_job_difference(const struct timed_job *one, const struct timed_job *other)
{
    double *got = result_of(one), *wanted = result_of(other), sums[2] = {0};
    for (size_t i = 0; i < one->result_bytes / sizeof *got; i++) {
        sums[0] += (got[i] - wanted[i]) * (got[i] - wanted[i]);
        sums[1] += wanted[i] * wanted[i];
    }
    free(got);
    free(wanted);
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(sums[0] / sums[1]);
}
