/* The arguments of any of FFTW's MPI planners, in one form. */
#ifndef WEFFT_FFTW_REQUEST_H
#define WEFFT_FFTW_REQUEST_H

/* What the layer defines of FFTW's interface is what it exports. */
#pragma GCC visibility push(default)
#include <fftw3-mpi.h>
#pragma GCC visibility pop

#include <wefft.h>

#define SCRAMBLED_FLAGS (FFTW_MPI_SCRAMBLED_IN | FFTW_MPI_SCRAMBLED_OUT)
#define TRANSPOSED_FLAGS (FFTW_MPI_TRANSPOSED_IN | FFTW_MPI_TRANSPOSED_OUT)
#define LAYOUT_FLAGS (SCRAMBLED_FLAGS | TRANSPOSED_FLAGS)

struct request {
    wefft_kind kind; /* c2r is WEFFT_R2C with FFTW_BACKWARD */
    wefft_precision precision;
    int ndim;
    const ptrdiff_t *n;
    ptrdiff_t howmany;
    ptrdiff_t block[2]; /* by wefft_side, as are all pairs here; 0 asks for the default */
    void *array[2];
    MPI_Comm comm;
    int sign;
    const fftw_r2r_kind *r2r;
    unsigned flags;
};

/* This process's place in a communicator. */
struct process {
    int rank, ranks;
};

static inline struct process process_in(MPI_Comm comm)
{
    struct process process = {0, 1};
    MPI_Comm_rank(comm, &process.rank);
    MPI_Comm_size(comm, &process.ranks);
    return process;
}

/* Collective. */
static inline bool on_all_ranks(bool holds, MPI_Comm comm)
{
    int all = holds;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, comm);
    return holds && all;
}

#endif
