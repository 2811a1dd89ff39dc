#include "wisdom.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "original.h"

/* The real FFTW's function in that precision. The types differ only in what pointers point to. */
#define SERIAL(precision, name)                                                                 \
    ((precision) == WEFFT_F32 ? (__typeof__(fftw_##name) *)(any_function)ORIGINAL(fftwf_##name) \
                              : ORIGINAL(fftw_##name))

/* ---- Remembering a request ---- */

static uint64_t mix(uint64_t hash, ptrdiff_t value)
{
    hash = (hash ^ (uint64_t)value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

static int patience(unsigned flags)
{
    return flags & FFTW_ESTIMATE ? 0 : flags & FFTW_EXHAUSTIVE ? 3 : flags & FFTW_PATIENT ? 2 : 1;
}

static uint64_t fingerprint(const struct request *request)
{
    const ptrdiff_t fields[] = {request->kind,
                                request->sign,
                                request->howmany,
                                request->block[0],
                                request->block[1],
                                request->flags & LAYOUT_FLAGS,
                                process_in(request->comm).ranks};
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        hash = mix(hash, fields[i]);
    for (int axis = 0; axis < request->ndim; axis++)
        hash = mix(mix(hash, request->n[axis]), request->r2r ? request->r2r[axis] : 0);
    return hash;
}

/* FFTW keeps wisdom only for problems that it has planned. So a request leaves a token there: a
 * 2-point transform whose strides spell its fingerprint. Estimating it touches no array. */
static bool plan_token(const struct request *request, int level, unsigned flags)
{
    __typeof__(fftw_plan_guru64_r2r) *plan = SERIAL(request->precision, plan_guru64_r2r);
    if (!plan) return false;
    const uint64_t hash = mix(fingerprint(request), level), part = (1U << 24) - 1;
    const fftw_iodim64 axis = {2, 1 + (ptrdiff_t)(hash & part), 1 + (ptrdiff_t)(hash >> 24 & part)};
    const fftw_r2r_kind kind = FFTW_R2HC;
    double ends[2];
    fftw_plan token =
        plan(1, &axis, 0, NULL, &ends[0], &ends[1], &kind, flags | FFTW_ESTIMATE | FFTW_UNALIGNED);
    SERIAL(request->precision, destroy_plan)(token);
    return token != NULL;
}

bool wisdom_has(const struct request *request)
{
    return plan_token(request, patience(request->flags), FFTW_WISDOM_ONLY);
}

void wisdom_add(const struct request *request)
{
    for (int level = 0; level <= patience(request->flags); level++)
        plan_token(request, level, 0);
}

/* ---- Sharing ---- */

/* Collective. Rank `from` tells what it knows to the others. */
static void tell(wefft_precision precision, MPI_Comm comm, int from)
{
    __typeof__(fftw_export_wisdom_to_string) *export = SERIAL(precision, export_wisdom_to_string);
    const bool speak = process_in(comm).rank == from;
    char *text = speak && export ? export() : NULL;
    int bytes = text && strlen(text) < INT_MAX ? (int)strlen(text) + 1 : 0;
    MPI_Bcast(&bytes, 1, MPI_INT, from, comm);
    if (!speak && bytes > 0) text = malloc((size_t)bytes);
    if (on_all_ranks(text && bytes > 0, comm)) {
        MPI_Bcast(text, bytes, MPI_CHAR, from, comm);
        if (!speak && export && !SERIAL(precision, import_wisdom_from_string)(text))
            fputs("wefft: FFTW refused another rank's wisdom\n", stderr);
    }
    free(text);
}

void wisdom_broadcast(wefft_precision precision, MPI_Comm comm)
{
    tell(precision, comm, 0);
}

/* Up a binary tree: in each round, the ranks that are left pair off, and the upper one drops out.
 */
void wisdom_gather(wefft_precision precision, MPI_Comm comm)
{
    const struct process process = process_in(comm);
    for (int64_t gap = 1; gap < process.ranks; gap *= 2) {
        MPI_Comm pair = MPI_COMM_NULL;
        const int colour = process.rank % gap ? MPI_UNDEFINED : (int)(process.rank / (2 * gap));
        MPI_Comm_split(comm, colour, process.rank, &pair);
        if (pair == MPI_COMM_NULL) continue;
        if (process_in(pair).ranks == 2) tell(precision, pair, 1);
        MPI_Comm_free(&pair);
    }
}
