/* How well a GPU's passes hide behind the shared route. It times u x omega with a function that is
 * made as slow as the transfers. Perfect overlap would give a ratio of 1, and none 2.
 * Usage: mpirun -np 2 slow_function opencl|cuda [SIDE [TUNING...]] */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "helpers.h"
#include "timed_job.h"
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

static struct timed_job job_create(bool cuda, int64_t side, const char *route, const char *tuning)
{
    wefft_problem problem = {.ndim = 3, .n = {side, side, side}, .order = WEFFT_TRANSPOSED};
    wefft_pointwise function = standard_operator(OPERATOR_CROSS, &problem);
    function.source = source;
    function.function = "slow_cross";
    setenv("WEFFT_ROUTE", route, 1);
    setenv("WEFFT_TUNING", tuning, 1);
    return timed_job_create(cuda ? WEFFT_CUDA : WEFFT_OPENCL, &problem, &function);
}

static double time_job(const struct timed_job *job, double turns)
{
    enum { RUNS = 7 };
    struct timed_job slowed = *job;
    slowed.execution.values[0] = turns;
    slowed.execution.values[2] = 0.5;
    return timed_job_run(&slowed, RUNS);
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
    const struct timed_job direct = job_create(cuda, side, "direct", ""),
                           whole = job_create(cuda, side, "shared", "parts=1");
    const double fast = time_job(&direct, 0), transfers = time_job(&whole, 0) - fast;
    double turns = 100, passes = time_job(&direct, turns);
    for (int fit = 0; fit < FITS && passes > fast && transfers > fast; fit++) {
        turns = ceil(turns * (transfers - fast) / (passes - fast));
        passes = time_job(&direct, turns);
    }
    const double longer = fmax(passes, transfers), unsplit = time_job(&whole, turns);
    if (rank == 0)
        printf("%s, %s, %d^3: passes %.1f ms, transfers %.1f ms\n%-10s %8.1f ms, ratio %.2f\n",
               wefft_context_device_name(direct.context), cuda ? "CUDA" : "OpenCL", (int)side,
               passes, transfers, "parts=1", unsplit, unsplit / longer);
    timed_job_destroy(&whole);

    bool correct = true;
    for (int i = 2; i < argc || i == 2; i++) {
        const struct timed_job split = job_create(cuda, side, "shared", i > 2 ? argv[i] : "");
        const double time = time_job(&split, turns), error = timed_job_difference(&split, &direct);
        correct = correct && error < 1e-14;
        if (rank == 0)
            printf("%-10s %8.1f ms, ratio %.2f, %zu steps, difference %.0e\n",
                   i > 2 ? argv[i] : "default", time, time / longer,
                   wefft_plan_step_count(split.plan, WEFFT_FORWARD), error);
        timed_job_destroy(&split);
    }
    timed_job_destroy(&direct);
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
