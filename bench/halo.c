/* What ghost cells cost on one rank: a fill and an addition beside a copy of the array, and a real
 * transform beside that of an array without them.
 * Usage: halo opencl|cuda [SIDE [WIDTH]] */
#include <string.h>

#include "helpers.h"
#include "timed_job.h"
#include "tool/arrays.h"

enum { BURST = 20, ROUNDS = 9 };
enum task { COPY, FILL, ADD, FORWARD, PLAIN_FORWARD, BACKWARD, PLAIN_BACKWARD, TASKS };

struct bench {
    struct timed_job ghosted, plain;
    wefft_plan *halo;
    wefft_box box;
    int64_t side, width;
};

static void enqueue(const struct bench *bench, enum task task)
{
    const bool is_plain = task == COPY || task == PLAIN_FORWARD || task == PLAIN_BACKWARD;
    const bool is_halo = task == FILL || task == ADD, back = task == ADD || task >= BACKWARD;
    const struct timed_job *job = is_plain ? &bench->plain : &bench->ghosted;
    void *other = is_halo ? job->src : job->dst;
    wefft_execution execution = {.direction = back ? WEFFT_BACKWARD : WEFFT_FORWARD};
    arrays_assign(job->context, back ? other : job->src, back ? job->src : other, &execution);
    if (task == COPY)
        insist(array_copy(job->context, job->src, job->dst, job->source_bytes), "cannot copy");
    else
        check(wefft_execute_with(is_halo ? bench->halo : job->plan, &execution));
}

static double milliseconds(const struct bench *bench, enum task task)
{
    const double start = MPI_Wtime();
    for (int i = 0; i < BURST; i++)
        enqueue(bench, task);
    check(wefft_finish(bench->ghosted.context));
    check(wefft_finish(bench->plain.context));
    return 1e3 * (MPI_Wtime() - start) / BURST;
}

/* Whether a fill gives each cell its owner's value. The plain array becomes a copy of the owners.
 */
static bool fill_is_right(const struct bench *bench)
{
    const struct timed_job *job = &bench->ghosted;
    const int64_t n = bench->side, pitch = n + 2 * bench->width;
    double *cells = malloc(job->source_bytes), *owners = malloc(bench->plain.source_bytes);
    bool right = true;
    enqueue(bench, FILL);
    insist(cells && owners && array_move(job->context, job->src, cells, job->source_bytes, false),
           "cannot download the array");
    for (int64_t place = 0; place < pitch * pitch * pitch; place++) {
        const int64_t index[3] = {place / pitch / pitch, place / pitch % pitch, place % pitch};
        int64_t owner = bench->box.offset, number = 0;
        for (int axis = 0; axis < 3; axis++) {
            const int64_t wrapped = (index[axis] - bench->width + n) % n;
            owner += wrapped * bench->box.stride[axis];
            number = number * n + wrapped;
        }
        right &= cells[place] == cells[owner];
        owners[number] = cells[owner];
    }
    job = &bench->plain;
    insist(array_move(job->context, job->src, owners, job->source_bytes, true), "cannot upload");
    free(cells);
    free(owners);
    return right;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const wefft_runtime runtime =
        argc > 1 && strcmp(argv[1], "cuda") == 0 ? WEFFT_CUDA : WEFFT_OPENCL;
    const int64_t n = argc > 2 ? strtol(argv[2], NULL, 10) : 512;
    const int64_t width = argc > 3 ? strtol(argv[3], NULL, 10) : 2;
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    insist(ranks == 1 && width <= n, "this takes one rank, and a width of at most the side");
    wefft_problem problem = {
        .kind = WEFFT_R2C, .ndim = 3, .n = {n, n, n}, .backward_scale = 1 / (double)(n * n * n)};
    struct bench bench = {.side = n, .width = width};
    bench.plain = timed_job_create(runtime, &problem, &(wefft_pointwise){0});
    problem.halo[0] = problem.halo[1] = problem.halo[2] = width;
    bench.ghosted = timed_job_create(runtime, &problem, &(wefft_pointwise){0});
    check(wefft_halo_create(bench.ghosted.context, &problem, &bench.halo));
    check(wefft_plan_box(bench.halo, WEFFT_INPUT, &bench.box));

    bool correct = fill_is_right(&bench);
    enqueue(&bench, FORWARD);
    enqueue(&bench, PLAIN_FORWARD);
    correct &= timed_job_difference(&bench.ghosted, &bench.plain) < 2e-15;

    double times[TASKS][ROUNDS], ms[TASKS];
    for (int round = 0; round < ROUNDS; round++)
        for (enum task task = COPY; task < TASKS; task++)
            times[task][round] = milliseconds(&bench, task);
    for (enum task task = COPY; task < TASKS; task++)
        ms[task] = median(times[task], ROUNDS);
    printf("%s, %s, %d^3 doubles, halo %d: %s\n", wefft_context_device_name(bench.plain.context),
           runtime == WEFFT_CUDA ? "CUDA" : "OpenCL", (int)n, (int)width,
           correct ? "correct" : "WRONG");
    printf("copy %.3f ms; fill %.3f (%.2f of that); add %.3f (%.2f)\n", ms[COPY], ms[FILL],
           ms[FILL] / ms[COPY], ms[ADD], ms[ADD] / ms[COPY]);
    printf("forward %.3f ms (%.2f times the plain one); backward %.3f (%.2f)\n", ms[FORWARD],
           ms[FORWARD] / ms[PLAIN_FORWARD], ms[BACKWARD], ms[BACKWARD] / ms[PLAIN_BACKWARD]);
    timed_job_destroy(&bench.ghosted);
    timed_job_destroy(&bench.plain);
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
