/* The floor for the mpi route: the time that MPI alone takes to move the off-rank part of an array
 * between host buffers.  Usage: mpirun -np P bare_exchange MIB_IN_ALL */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS = 11 };

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double exchange(const char *sent, char *received, size_t piece, int rank, int ranks)
{
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int distance = 1; distance < ranks; distance++) {
        const int to = (rank + distance) % ranks, from = (rank + ranks - distance) % ranks;
        MPI_Sendrecv(sent + (size_t)to * piece, (int)piece, MPI_BYTE, to, 0,
                     received + (size_t)from * piece, (int)piece, MPI_BYTE, from, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime() - start;
}

int main(int argc, char **argv)
{
    int rank = 0, ranks = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const size_t mebibytes = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    const size_t share = (mebibytes << 20) / (size_t)ranks, piece = share / (size_t)ranks;
    char *buffers = piece > 0 && piece < 1U << 31 ? malloc(2 * share) : NULL;
    if (!buffers) {
        fputs("usage: bare_exchange MIB_IN_ALL, with less than 2 GiB for each pair of ranks\n",
              stderr);
        return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    memset(buffers, rank + 1, 2 * share);

    double times[RUNS];
    for (int run = 0; run < RUNS; run++)
        times[run] = exchange(buffers, buffers + share, piece, rank, ranks);
    qsort(times, RUNS, sizeof *times, compare_times);
    if (rank == 0)
        printf("%zu MiB, %d ranks: %.3f ms (median of %d; %.3f to %.3f)\n", mebibytes, ranks,
               1e3 * times[RUNS / 2], RUNS, 1e3 * times[0], 1e3 * times[RUNS - 1]);
    free(buffers);
    return MPI_Finalize();
}
