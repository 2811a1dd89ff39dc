/* Runs one job as FFTW's manual says, and compares with serial FFTW on the whole array. */
#include <math.h>
#include <string.h>

#include "client.h"

#define GUARD 64 /* reals after each array */
#define UNTOUCHED (-77.0)

/* One side of a job, seen as n0 x n1 x rows x `row` reals. */
struct side {
    ptrdiff_t n0, n1, rows, row;
    ptrdiff_t padded_row;
    int cut;
    bool swapped;
    ptrdiff_t count, start, room; /* this rank's share, and the reals to allocate */
};

static bool is_complex(const struct job *job, int side)
{
    return job->family == DFT || job->family == (side ? R2C : C2R);
}

/* Asks local_size for the side's share, and for the room in its own units. */
static void ask_for_share(const struct job *job, const ptrdiff_t *n, int which, struct side *side)
{
    ptrdiff_t got[4], *share = got;
    const ptrdiff_t block = job->block[which];
    if (job->ndim == 1 && job->family == DFT && !block) {
        side->room = fftw_mpi_local_size_many_1d(n[0], job->howmany, WORLD, job->sign, job->flags,
                                                 &got[0], &got[1], &got[2], &got[3]);
        if (which) share += 2;
    } else if (side->cut == 1) {
        side->room = fftw_mpi_local_size_many_transposed(job->ndim, n, job->howmany, 0, block,
                                                         WORLD, &got[0], &got[1], &got[2], &got[3]);
        share += 2;
    } else {
        side->room =
            fftw_mpi_local_size_many(job->ndim, n, job->howmany, block, WORLD, &got[0], &got[1]);
    }
    side->count = share[0];
    side->start = share[1];
}

static struct side side_of(const struct job *job, int which)
{
    const int last = job->ndim - 1;
    const bool half = job->family == R2C || job->family == C2R,
               padded = half && !is_complex(job, which);
    const bool flagged = job->flags & (which ? FFTW_MPI_TRANSPOSED_OUT : FFTW_MPI_TRANSPOSED_IN);
    struct side side = {.cut = flagged, .swapped = flagged, .n1 = 1, .rows = 1, .row = 1};
    if (job->family == TRANSPOSE) side.cut = which, side.swapped = which ? !flagged : flagged;

    ptrdiff_t n[MOST_AXES];
    memcpy(n, job->n, sizeof n);
    if (half) n[last] = n[last] / 2 + 1;
    ask_for_share(job, n, which, &side);
    if (half || job->family == DFT) side.room *= 2;

    /* A padded last axis always counts as the row. */
    const int outer = padded ? last : job->ndim;
    const ptrdiff_t reals = job->howmany * (is_complex(job, which) ? 2 : 1);
    side.n0 = n[0];
    if (outer > 1) side.n1 = n[1];
    for (int axis = 2; axis < outer; axis++)
        side.rows *= n[axis];
    side.row = padded ? job->n[last] * reals : reals;
    side.padded_row = padded ? 2 * n[last] * reals : reals;
    return side;
}

static ptrdiff_t whole_reals(const struct side *side)
{
    return side->n0 * side->n1 * side->rows * side->row;
}

/* Where the real with that index in the whole array lies on this rank, or -1. */
static ptrdiff_t place_of(const struct side *side, ptrdiff_t index)
{
    const ptrdiff_t row = index / side->row, plane = row / side->rows;
    ptrdiff_t i[2] = {plane / side->n1, plane % side->n1}, count[2] = {side->n0, side->n1};
    i[side->cut] -= side->start;
    count[side->cut] = side->count;
    if (i[side->cut] < 0 || i[side->cut] >= side->count) return -1;
    const ptrdiff_t local = side->swapped ? i[1] * count[0] + i[0] : i[0] * count[1] + i[1];
    return (local * side->rows + row % side->rows) * side->padded_row + index % side->row;
}

/* ---- Arrays of either precision ---- */

static double get(const struct job *job, const void *array, ptrdiff_t i)
{
    return job->single ? ((const float *)array)[i] : ((const double *)array)[i];
}

static void put(const struct job *job, void *array, ptrdiff_t i, double value)
{
    if (job->single)
        ((float *)array)[i] = (float)value;
    else
        ((double *)array)[i] = value;
}

static void *guarded_array(const struct job *job, ptrdiff_t room)
{
    void *array = allocate((size_t)(room + GUARD) * sizeof(double));
    for (ptrdiff_t i = 0; i < room + GUARD; i++)
        put(job, array, i, UNTOUCHED);
    return array;
}

static void check_guard(const struct job *job, const void *array, ptrdiff_t room)
{
    bool intact = true;
    for (ptrdiff_t i = room; i < room + GUARD; i++)
        intact &= get(job, array, i) == UNTOUCHED;
    require(intact, "a write beyond the size from local_size", job);
}

/* Whatever is not the side's own, padding included, becomes NaN. */
static void scatter(const struct job *job, const struct side *side, const double *whole,
                    void *array, ptrdiff_t room)
{
    for (ptrdiff_t i = 0; i < room; i++)
        put(job, array, i, NAN);
    for (ptrdiff_t i = 0; i < whole_reals(side); i++)
        if (place_of(side, i) >= 0) put(job, array, place_of(side, i), whole[i]);
}

/* Collective. The array must hold its share of `whole`, and the shares must cover it. */
static void compare(const struct job *job, const struct side *side, const double *whole,
                    double scale, const void *array, const char *what)
{
    double sums[3] = {0};
    for (ptrdiff_t i = 0; i < whole_reals(side); i++) {
        if (place_of(side, i) < 0) continue;
        sums[0] += pow(get(job, array, place_of(side, i)) - scale * whole[i], 2);
        sums[1] += pow(scale * whole[i], 2);
        sums[2] += 1;
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE, MPI_SUM, WORLD);
    const double tolerance = job->family == TRANSPOSE ? 0 : job->single ? 2e-6 : 4e-15;
    require(sums[2] == (double)whole_reals(side), "the shares do not cover the array", job);
    require(sqrt(sums[0]) <= tolerance * sqrt(sums[1]), what, job);
}

/* ---- The reference ---- */

/* Under the drop-in, these plans also pass through its fftw_execute and fftw_destroy_plan. */
static void transform_whole(const struct job *job, void *in, void *out)
{
    int n[MOST_AXES];
    const int many = (int)job->howmany;
    for (int axis = 0; axis < job->ndim; axis++)
        n[axis] = (int)job->n[axis];
#define ARRAYS job->ndim, n, many, in, NULL, many, 1, out, NULL, many, 1
    fftw_plan plan = job->family == DFT   ? fftw_plan_many_dft(ARRAYS, job->sign, FFTW_ESTIMATE)
                     : job->family == R2R ? fftw_plan_many_r2r(ARRAYS, job->kind, FFTW_ESTIMATE)
                                          : fftw_plan_many_dft_r2c(ARRAYS, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
}

/* Noise that single precision holds exactly, and its transform. The input of c2r is a spectrum. */
static void make_data(const struct job *job, const struct side *sides, double *whole[2])
{
    const int source = job->family == C2R;
    static unsigned state = 1;
    for (int side = 0; side < 2; side++)
        whole[side] = allocate((size_t)whole_reals(&sides[side]) * sizeof(double));
    for (ptrdiff_t i = 0; i < whole_reals(&sides[source]); i++) {
        state = state * 1664525U + 1013904223U;
        whole[source][i] = (double)(state >> 12) / (1 << 20) - 0.5;
    }
    if (job->family == TRANSPOSE)
        memcpy(whole[1], whole[0], (size_t)whole_reals(&sides[0]) * sizeof(double));
    else
        transform_whole(job, whole[source], whole[!source]);
}

/* ---- Running ---- */

/* Collective. Whatever order a scrambled spectrum has, the sum of |X|^4 is that of the true one. */
static void check_scrambled(const struct job *job, const struct side *side, const double *whole,
                            const void *array)
{
    double ours = 0, theirs = 0;
    for (ptrdiff_t i = 0; i < side->count * side->row; i += 2)
        ours += pow(hypot(get(job, array, i), get(job, array, i + 1)), 4);
    for (ptrdiff_t i = 0; i < whole_reals(side); i += 2)
        theirs += pow(hypot(whole[i], whole[i + 1]), 4);
    MPI_Allreduce(MPI_IN_PLACE, &ours, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    require(fabs(ours / theirs - 1) < (job->single ? 1e-5 : 1e-12), "not a spectrum", job);
}

/* Collective. Takes a scrambled spectrum back to the input, times n. */
static void check_round_trip(const struct job *job, const struct side *sides, const double *input,
                             const void *spectrum)
{
    struct job back = *job;
    back.sign = -job->sign;
    back.flags ^= FFTW_MPI_SCRAMBLED_IN | FFTW_MPI_SCRAMBLED_OUT;
    const struct side from = side_of(&back, 0), to = side_of(&back, 1);
    require(from.count == sides[1].count && to.count == sides[0].count, "shares differ", job);
    void *array = guarded_array(job, from.room);
    void *plan = job_plan(&back, array, array, WORLD);
    require(plan != NULL, "no plan", &back);
    for (ptrdiff_t i = 0; i < from.count * from.row; i++)
        put(job, array, i, get(job, spectrum, i));
    FFTW(job->single, execute, plan);
    compare(&back, &to, input, (double)job->n[0], array, "the round trip is wrong");
    check_guard(&back, array, from.room);
    FFTW(job->single, destroy_plan, plan);
    fftw_free(array);
}

static bool keeps_input(const struct job *job)
{
    return job->flags & FFTW_PRESERVE_INPUT ||
           !(job->flags & FFTW_DESTROY_INPUT || job->family == C2R);
}

void try_job(const struct job *job, bool in_place, bool new_arrays)
{
    const struct side sides[2] = {side_of(job, 0), side_of(job, 1)};
    const ptrdiff_t room = sides[0].room > sides[1].room ? sides[0].room : sides[1].room;
    void *arrays[4];
    double *whole[2], scale = 1;
    for (int i = 0; i < COUNT(arrays); i++)
        arrays[i] = guarded_array(job, room);
    make_data(job, sides, whole);
    for (int axis = 0; job->family == C2R && axis < job->ndim; axis++)
        scale *= (double)job->n[axis];

    void *plan = job_plan(job, arrays[0], arrays[!in_place], WORLD);
    require(plan != NULL, "no plan", job);
    void *in = arrays[new_arrays ? 2 : 0], *out = in_place ? in : arrays[new_arrays ? 3 : 1];
    scatter(job, &sides[0], whole[0], in, room);
    if (new_arrays)
        job_execute_on(job, plan, in, out);
    else
        FFTW(job->single, execute, plan);

    if (job->flags & FFTW_MPI_SCRAMBLED_OUT) {
        check_scrambled(job, &sides[1], whole[1], out);
        check_round_trip(job, sides, whole[0], out);
    } else {
        compare(job, &sides[1], whole[1], scale, out, "the output is wrong");
    }
    if (!in_place && keeps_input(job))
        compare(job, &sides[0], whole[0], 1, in, "the input is lost");
    for (int i = 0; i < COUNT(arrays); i++) {
        check_guard(job, arrays[i], room);
        fftw_free(arrays[i]);
    }
    FFTW(job->single, destroy_plan, plan);
    fftw_free(whole[0]);
    fftw_free(whole[1]);
}
