/* Usage: client layouts          prints all sizes, and which plans exist
 *        client values ROUNDS    checks every planner and flag against serial FFTW
 *        client tame ROUNDS      the same without the shapes on which FFTW-MPI 3.3.10 itself fails
 *        client calls            checks the calls around the planners
 *        client patient          checks a plan made with FFTW_PATIENT
 *        client discord          checks that ranks with different arguments all get NULL
 *        client liberties        checks what FFTW-MPI 3.3.10 allows unasked, or lacks
 *        client long             checks a transform in long double */
#include <stdlib.h>
#include <string.h>

#include "client.h"

int rank, ranks, plans;

void require(bool holds, const char *what, const struct job *job)
{
    int first = holds ? ranks : rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, WORLD);
    if (first == ranks) return;
    if (rank == first)
        printf("FAILED on rank %d of %d: %s; %s\n", rank, ranks, what, job ? job_text(job) : "");
    MPI_Finalize();
    exit(EXIT_FAILURE);
}

void *allocate(size_t bytes)
{
    void *memory = fftw_malloc(bytes + 1);
    if (memory) return memset(memory, 0, bytes);
    MPI_Abort(WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    fftw_mpi_init();
    fftwf_mpi_init();
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        const bool awkward = strcmp(argv[i], "values") == 0;
        if (strcmp(argv[i], "layouts") == 0)
            print_layouts();
        else if (strcmp(argv[i], "patient") == 0)
            check_patience();
        else if (strcmp(argv[i], "discord") == 0)
            check_discord();
        else if (strcmp(argv[i], "liberties") == 0)
            check_liberties();
        else if (strcmp(argv[i], "long") == 0)
            check_long_double();
        else if (strcmp(argv[i], "calls") == 0)
            check_calls();
        else if ((awkward || strcmp(argv[i], "tame") == 0) && i + 1 < argc)
            check_values((int)strtol(argv[++i], NULL, 10), awkward);
        else
            require(false, "unknown argument", NULL);
    }
    MPI_Allreduce(MPI_IN_PLACE, &plans, 1, MPI_INT, MPI_SUM, WORLD);
    if (rank == 0) printf("done: %d plans\n", plans);
    fftw_mpi_cleanup();
    fftwf_mpi_cleanup();
    return MPI_Finalize();
}
