/* Each round takes every planner with every layout flag that it has, and draws all the rest. */
#include <stdint.h>
#include <stdlib.h>

#include "client.h"

static bool with_awkward;

/* From `least` to `most`, inclusive. All ranks draw the same. */
static int draw(ptrdiff_t least, ptrdiff_t most)
{
    static uint64_t state = 7;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)(least + (ptrdiff_t)(state >> 33) % (most - least + 1));
}

/* Each job, or one in TEST_ONE_IN where kernels are slow to build. */
static bool sampled(void)
{
    static long asked;
    const char *setting = getenv("TEST_ONE_IN");
    const long one_in = setting ? strtol(setting, NULL, 10) : 1;
    return one_in < 2 || asked++ % one_in == 0;
}

static bool is_composite(ptrdiff_t n)
{
    for (ptrdiff_t factor = 2; factor * factor <= n; factor++)
        if (n % factor == 0) return true;
    return false;
}

static void draw_lengths(struct job *job)
{
    static const int longest[] = {0, 400, 40, 12, 7, 5};
    for (int axis = 0; axis < job->ndim; axis++) {
        job->n[axis] = draw(with_awkward ? 1 : 4, longest[job->ndim]);
        if (with_awkward && draw(0, 5) == 0) job->n[axis] = draw(1, 3);
        job->kind[axis] = (fftw_r2r_kind)draw(FFTW_R2HC, FFTW_RODFT11);
        if (job->kind[axis] == FFTW_REDFT00 && job->n[axis] == 1) job->n[axis] = 2;
    }
    if (job->ndim == 1 && draw(0, 1)) job->n[0] = (ptrdiff_t)ranks * ranks * draw(4, 40);
    while (job->flags & FFTW_MPI_SCRAMBLED_OUT && !is_composite(job->n[0]))
        job->n[0]++;
}

/* Any size that the ranks suffice for. */
static ptrdiff_t draw_block(const struct job *job, int side)
{
    const bool flagged = job->flags & (side ? FFTW_MPI_TRANSPOSED_OUT : FFTW_MPI_TRANSPOSED_IN);
    const int cut = job->family == TRANSPOSE ? side : flagged;
    const bool halved = (job->family == R2C || job->family == C2R) && cut == job->ndim - 1;
    const ptrdiff_t n = halved ? job->n[cut] / 2 + 1 : job->n[cut];
    const ptrdiff_t least = (n + ranks - 1) / ranks, most = n + 1;
    return least <= most && draw(0, 2) ? draw(least, most) : FFTW_MPI_DEFAULT_BLOCK;
}

static void draw_and_try(enum family family, enum form form, int ndim, unsigned layout)
{
    static const unsigned habits[] = {0, FFTW_DESTROY_INPUT, FFTW_PRESERVE_INPUT, FFTW_UNALIGNED,
                                      FFTW_CONSERVE_MEMORY};
    struct job job = {family, form, draw(0, 1), ndim, .howmany = 1, .flags = layout};
    job.sign = draw(0, 1) ? FFTW_FORWARD : FFTW_BACKWARD;
    job.flags |= habits[draw(0, COUNT(habits) - 1)];
    job.flags |= with_awkward && draw(0, 1) ? FFTW_MEASURE : FFTW_ESTIMATE;
    draw_lengths(&job);
    if (form == MANY) job.howmany = draw(0, 7) ? draw(1, ranks + 2) : draw(40, 60);

    /* A 1D transform takes the caller's blocks only if each rank can have whole transforms. */
    if (ndim == 1 && family == R2R && job.howmany < ranks) job.howmany = ranks;
    if (form == MANY && (ndim > 1 || (job.howmany >= ranks && !layout)))
        for (int side = 0; side < 2; side++)
            job.block[side] = with_awkward ? draw_block(&job, side) : 0;
    const bool in_place = draw(0, 1);
    const bool new_arrays = draw(0, 1);
    if (sampled()) try_job(&job, in_place, new_arrays);
}

static void try_layouts(enum family family, enum form form, int ndim)
{
    const bool takes_in = ndim > 1 && family != R2C, takes_out = ndim > 1 && family != C2R;
    draw_and_try(family, form, ndim, 0);
    if (takes_in) draw_and_try(family, form, ndim, FFTW_MPI_TRANSPOSED_IN);
    if (takes_out) draw_and_try(family, form, ndim, FFTW_MPI_TRANSPOSED_OUT);
    if (takes_in && takes_out)
        draw_and_try(family, form, ndim, FFTW_MPI_TRANSPOSED_IN | FFTW_MPI_TRANSPOSED_OUT);
    for (int i = 0; i < 2 && ndim == 1 && family == DFT && ranks > 1; i++)
        draw_and_try(family, form, ndim, FFTW_MPI_SCRAMBLED_OUT); /* and back with SCRAMBLED_IN */
}

void check_values(int rounds, bool awkward)
{
    with_awkward = awkward;
    for (int round = 0; round < rounds; round++)
        for (enum family family = DFT; family < FAMILIES; family++)
            for (enum form form = MANY; form < FORMS; form++) {
                if (family == DFT || family == R2R) try_layouts(family, form, 1);
                try_layouts(family, form, 2);
                if (family != TRANSPOSE)
                    try_layouts(family, form, form == FIXED_RANK ? 3 : draw(3, MOST_AXES));
            }
}
