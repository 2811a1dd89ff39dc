/* A plan in a context of its own, with random input, for the benchmarks of overlap. All calls are
 * collective, and end the job if anything fails. */
#ifndef BENCH_TIMED_JOB_H
#define BENCH_TIMED_JOB_H

#include <wefft.h>

struct timed_job {
    wefft_context *context;
    wefft_plan *plan;
    void *src, *dst;
    size_t source_bytes, result_bytes;
    wefft_execution execution;
};

/* In double precision and out of place. It is an operator if `pointwise` has a function. */
struct timed_job timed_job_create(wefft_runtime runtime, const wefft_problem *problem,
                                  const wefft_pointwise *pointwise);
void timed_job_destroy(const struct timed_job *job);

/* The median of at most 15 runs in ms, which is the same on all ranks. */
double timed_job_run(const struct timed_job *job, int runs);

/* Between the results of two jobs of one problem: relative, in the L2 norm. */
double timed_job_difference(const struct timed_job *one, const struct timed_job *other);

#endif
