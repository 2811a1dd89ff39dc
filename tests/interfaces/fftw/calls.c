/* What surrounds the planners: questions about plans, wisdom, communicators and cleanup. */
#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

#define SIDE 8

static double complex data[SIDE * SIDE], other[SIDE * SIDE];

static struct job square(bool single, unsigned flags)
{
    return (struct job){DFT, FIXED_RANK, single, 2, FFTW_FORWARD, {SIDE, SIDE}, 1, .flags = flags};
}

/* Collective over `comm`. The plan must turn an impulse in `in` into ones in `out`. */
static bool spreads_impulse(fftw_plan plan, double complex *in, double complex *out, MPI_Comm comm)
{
    ptrdiff_t rows = 0, first = 0;
    fftw_mpi_local_size_2d(SIDE, SIDE, comm, &rows, &first);
    for (ptrdiff_t i = 0; i < rows * SIDE; i++)
        in[i] = first == 0 && i == 0;
    fftw_execute(plan);
    bool right = true;
    for (ptrdiff_t i = 0; i < rows * SIDE; i++)
        right &= cabs(out[i] - 1) < 1e-15;
    return right;
}

static void question(bool single, void *plan)
{
    char *text = FFTW(single, sprint_plan, plan), *printed = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&printed, &length);
    FFTW(single, fprint_plan, plan, stream);
    fclose(stream);
    REQUIRE(text && text[0] == '(' && strcmp(text, printed) == 0);
    free(text);
    free(printed);
    if (rank == 0) {
        FFTW(single, print_plan, plan);
        putchar('\n');
    }

    double add = -1, mul = -1, fma = -1;
    FFTW(single, flops, plan, &add, &mul, &fma);
    REQUIRE(add >= 0 && mul >= 0 && fma >= 0 && add > 0);
    REQUIRE(FFTW(single, estimate_cost, plan) >= 0.99 * (add + mul) / ranks);
    REQUIRE(FFTW(single, cost, plan) >= 0);
    FFTW(single, destroy_plan, plan);
}

static void check_questions(bool single)
{
    const struct job job = square(single, FFTW_ESTIMATE);
    void *array = data;
    question(single, job_plan(&job, data, data, WORLD));
    question(single,
             PLAN(single, plan_dft_1d, COUNT(data), array, array, FFTW_FORWARD, FFTW_ESTIMATE));
    FFTW(single, destroy_plan, NULL);
}

static bool can_plan(bool single, unsigned flags)
{
    const struct job job = square(single, flags);
    void *plan = job_plan(&job, data, other, WORLD);
    FFTW(single, destroy_plan, plan);
    return plan != NULL;
}

static bool can_plan_serial(bool single, int n, unsigned flags)
{
    void *in = data, *out = other;
    void *plan = PLAN(single, plan_dft_1d, n, in, out, FFTW_FORWARD, FFTW_ESTIMATE | flags);
    FFTW(single, destroy_plan, plan);
    return plan != NULL;
}

static void forget(bool single)
{
    (single ? fftwf_forget_wisdom : fftw_forget_wisdom)();
}

/* The manual's way: gather, save on rank 0; and in a later run, load on rank 0, broadcast. */
static void check_wisdom(bool single)
{
    forget(single);
    REQUIRE(!can_plan(single, FFTW_MEASURE | FFTW_WISDOM_ONLY));
    REQUIRE(can_plan(single, FFTW_ESTIMATE));
    REQUIRE(!can_plan(single, FFTW_MEASURE | FFTW_WISDOM_ONLY));
    REQUIRE(can_plan(single, FFTW_MEASURE));
    REQUIRE(can_plan_serial(single, 17 + rank, 0));
    FFTW(single, mpi_gather_wisdom, WORLD);
    char *saved = (single ? fftwf_export_wisdom_to_string : fftw_export_wisdom_to_string)();

    forget(single);
    REQUIRE(!can_plan_serial(single, 17 + rank, FFTW_WISDOM_ONLY));
    REQUIRE(rank > 0 || FFTW(single, import_wisdom_from_string, saved));
    FFTW(single, mpi_broadcast_wisdom, WORLD);
    REQUIRE(can_plan(single, FFTW_MEASURE | FFTW_WISDOM_ONLY));
    for (int from = 0; from < ranks; from++)
        REQUIRE(can_plan_serial(single, 17 + from, FFTW_WISDOM_ONLY));
    free(saved);
}

/* A plan outlives its communicator, and lives beside plans on others. */
static void check_communicators(void)
{
    const struct job job = square(false, FFTW_ESTIMATE);
    MPI_Comm half = MPI_COMM_NULL, same = MPI_COMM_NULL;
    MPI_Comm_split(WORLD, rank > 0 && rank % 2 == 0, -rank, &half);
    MPI_Comm_dup(half, &same);
    fftw_plan some = job_plan(&job, data, data, same), all = job_plan(&job, data, other, WORLD);
    MPI_Comm_free(&same);
    REQUIRE(some && all);
    REQUIRE(spreads_impulse(some, data, data, half));
    REQUIRE(spreads_impulse(all, data, other, WORLD));
    fftw_destroy_plan(some);
    fftw_destroy_plan(all);
    MPI_Comm_free(&half);
}

/* Ranks may disagree on placement, and start afresh after cleanup. */
static void check_placement(void)
{
    const struct job job = square(false, FFTW_ESTIMATE);
    double complex *out = rank % 2 ? data : other;
    fftw_mpi_cleanup();
    fftw_plan plan = job_plan(&job, data, out, WORLD);
    REQUIRE(plan && spreads_impulse(plan, data, out, WORLD));
    REQUIRE(rank > 0 || (data[0] == 1 && data[1] == 0));
    fftw_destroy_plan(plan);
}

/* At this patience the drop-in plans by measuring. */
void check_patience(void)
{
    const struct job job = square(false, FFTW_PATIENT);
    fftw_plan plan = job_plan(&job, data, other, WORLD);
    REQUIRE(plan && spreads_impulse(plan, data, other, WORLD));
    fftw_destroy_plan(plan);
}

/* A rank with no share passes no arrays. */
static void check_idle_ranks(bool in_place)
{
    struct job job = square(false, FFTW_ESTIMATE);
    job.block[0] = job.block[1] = SIDE;
    double complex *in = rank == 0 ? data : NULL, *out = rank == 0 && !in_place ? other : in;
    fftw_plan plan = job_plan(&job, in, out, WORLD);
    REQUIRE(plan != NULL);
    for (int i = 0; i < COUNT(data); i++)
        data[i] = i == 0;
    fftw_execute_r2r(plan, (double *)in, (double *)out);
    REQUIRE(!out || (out[0] == 1 && out[COUNT(data) - 1] == 1));
    fftw_destroy_plan(plan);
}

/* FFTW-MPI itself may hang on these. The drop-in gives NULL on all ranks, and carries on. */
void check_discord(void)
{
    const struct job agreed = square(false, FFTW_ESTIMATE);
    struct job odd[] = {agreed, agreed, agreed, agreed, agreed, agreed};
    odd[0].n[0] = 0;
    odd[1].howmany = 0;
    odd[2].block[0] = 1;
    odd[3].flags |= FFTW_WISDOM_ONLY;
    odd[4].sign = FFTW_BACKWARD;
    odd[5].n[1] = SIDE / 2;
    for (int i = 0; i < COUNT(odd); i++)
        require(!job_plan(rank == ranks - 1 ? &odd[i] : &agreed, data, other, WORLD),
                "a plan in spite of discord", &odd[i]);
    fftw_plan plan = job_plan(&agreed, data, other, WORLD);
    REQUIRE(plan && spreads_impulse(plan, data, other, WORLD));
    fftw_destroy_plan(plan);
}

void check_long_double(void)
{
    static long double complex values[SIDE * SIDE];
    fftwl_plan plan =
        fftwl_mpi_plan_dft_2d(SIDE, SIDE, values, values, WORLD, FFTW_FORWARD, FFTW_ESTIMATE);
    REQUIRE(plan != NULL);
    values[0] = rank == 0;
    fftwl_execute(plan);
    REQUIRE(rank > 0 || values[1] == 1);
    fftwl_destroy_plan(plan);
    fftwl_mpi_cleanup();
}

/* The manual forbids this, but FFTW-MPI gets it right. */
static void check_in_place_after_all(void)
{
    const struct job job = square(false, FFTW_ESTIMATE);
    fftw_plan plan = job_plan(&job, data, other, WORLD);
    double complex *out = rank == 1 ? other : data;
    for (int i = 0; i < COUNT(data); i++)
        data[i] = rank == 0 && i == 0;
    fftw_mpi_execute_dft(plan, data, out);
    REQUIRE(out[0] == 1 && out[SIDE + 3] == 1);
    fftw_destroy_plan(plan);
}

static void check_copied_plan(void)
{
    const struct job job = square(false, FFTW_ESTIMATE);
    fftw_plan (*copy_plan)(fftw_plan) =
        __extension__(fftw_plan(*)(fftw_plan)) dlsym(RTLD_DEFAULT, "fftw_copy_plan");
    REQUIRE(copy_plan != NULL);
    fftw_plan plan = job_plan(&job, data, other, WORLD), copy = copy_plan ? copy_plan(plan) : NULL;
    fftw_destroy_plan(plan);
    REQUIRE(spreads_impulse(copy, data, other, WORLD));
    fftw_destroy_plan(copy);
}

static int open_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        count++;
    if (folder) closedir(folder);
    return count;
}

/* Communicators that are never freed. The first comes back after its context has been let go. */
static void check_kept_communicators(void)
{
    enum { COMMUNICATORS = 24 };
    const struct job job = square(false, FFTW_ESTIMATE);
    MPI_Comm comms[COMMUNICATORS];
    int settled = 0;
    for (int i = 0; i <= COMMUNICATORS; i++) {
        if (i < COMMUNICATORS) MPI_Comm_dup(WORLD, &comms[i]);
        fftw_plan plan = job_plan(&job, data, other, comms[i % COMMUNICATORS]);
        REQUIRE(plan && spreads_impulse(plan, data, other, WORLD));
        fftw_destroy_plan(plan);
        if (i == COMMUNICATORS / 3) settled = open_descriptors();
    }
    REQUIRE(open_descriptors() <= settled);
}

void check_liberties(void)
{
    check_in_place_after_all();
    check_copied_plan();
    check_kept_communicators();
    for (ptrdiff_t block = 5; block <= 6; block++) /* rank 0 gets all of axis 1 */
        try_job(&(struct job){DFT,
                              MANY,
                              false,
                              3,
                              FFTW_FORWARD,
                              {6, 5, 4},
                              1,
                              {5, block},
                              .flags = FFTW_ESTIMATE | FFTW_MPI_TRANSPOSED_OUT},
                false, false);
}

void check_calls(void)
{
    for (int single = 0; single < 2; single++) {
        check_questions(single);
        check_wisdom(single);
    }
    check_communicators();
    check_placement();
    check_idle_ranks(false);
    check_idle_ranks(true);
}
