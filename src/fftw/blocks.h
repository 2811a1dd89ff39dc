/* How FFTW-MPI shares an array out: equal blocks for the first ranks, and then what is left. */
#ifndef WEFFT_FFTW_BLOCKS_H
#define WEFFT_FFTW_BLOCKS_H

#include "request.h"

/* One rank's part of one axis. An empty part starts at 0. */
struct share {
    ptrdiff_t count, start;
};

/* `block`, or ceil(n / ranks) if that is 0. */
ptrdiff_t block_or_default(ptrdiff_t block, ptrdiff_t n, int ranks);

struct share block_share(ptrdiff_t n, ptrdiff_t block, int rank);

/* The distribution of a 1D transform. */
struct line {
    ptrdiff_t block[2];
    bool factored;     /* the blocks are whole rows of a matrix; only then can they be scrambled */
    ptrdiff_t scratch; /* elements that FFTW-MPI would need on this rank between the two sides */
};

struct line line_of(const struct request *request, struct process process);

/* The answer of a local_size call: the elements to allocate, and this rank's two shares. */
struct local_size {
    ptrdiff_t elements;
    struct share share[2];
};

/* With two axes or more, the second block and the second share are those of axis 1, and count
 * only with FFTW_MPI_TRANSPOSED_OUT. */
struct local_size local_size_of(const struct request *request);

#endif
