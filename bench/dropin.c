/* Times a 2D double-complex transform through FFTW-MPI's interface, from host array to host array.
 * It is built against FFTW alone; preload libwefft_fftw to time wefft.
 *
 *   mpirun -np P bench/dropin N natural|transposed measure|estimate
 *
 * Wisdom is kept in the working directory. */
#include <complex.h>
#include <fftw3-mpi.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define WISDOM "fftw-double.wisdom"
#define RUNS 7
#define TOLERANCE 1e-14

static int rank, ranks;

static double complex *allocate(ptrdiff_t count)
{
    double complex *array = fftw_alloc_complex((size_t)count);
    if (array) return array;
    fputs("out of memory\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

/* n random values, the same on all ranks, followed by their transform. */
static double complex *make_factor(int n)
{
    double complex *factor = allocate(2 * (ptrdiff_t)n);
    fftw_plan plan = fftw_plan_dft_1d(n, factor, factor + n, FFTW_FORWARD, FFTW_ESTIMATE);
    for (int i = 0; i < n; i++)
        factor[i] = cexp(7 * I * drand48());
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    return factor;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median over the runs of the slowest rank's time, after one run to warm up. */
static double time_plan(fftw_plan plan)
{
    double seconds[1 + RUNS];
    for (int run = 0; run <= RUNS; run++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        fftw_execute(plan);
        seconds[run] = MPI_Wtime() - start;
    }
    MPI_Allreduce(MPI_IN_PLACE, seconds, 1 + RUNS, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    qsort(seconds + 1, RUNS, sizeof *seconds, compare_times);
    return seconds[1 + RUNS / 2];
}

/* The input is a[j] b[k], so that every mode is known: A[j] B[k]. */
static bool run(int n, bool transposed, unsigned flags)
{
    ptrdiff_t rows = 0, first = 0, columns = 0, first_column = 0;
    const ptrdiff_t room = fftw_mpi_local_size_2d_transposed(n, n, MPI_COMM_WORLD, &rows, &first,
                                                             &columns, &first_column);
    double complex *in = allocate(room), *out = allocate(room);
    double complex *a = make_factor(n), *b = make_factor(n);

    if (rank == 0) fftw_import_wisdom_from_filename(WISDOM);
    fftw_mpi_broadcast_wisdom(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    fftw_plan plan = fftw_mpi_plan_dft_2d(n, n, in, out, MPI_COMM_WORLD, FFTW_FORWARD,
                                          flags | (transposed ? FFTW_MPI_TRANSPOSED_OUT : 0));
    const double planning = MPI_Wtime() - start;
    fftw_mpi_gather_wisdom(MPI_COMM_WORLD);
    if (rank == 0) fftw_export_wisdom_to_filename(WISDOM);

    double error = INFINITY;
    if (plan) {
        for (ptrdiff_t i = 0; i < rows * n; i++)
            in[i] = a[first + i / n] * b[i % n];
        const double seconds = time_plan(plan);

        /* The array is square, so both orders have the same rows. Its spectrum's norm is n^2. */
        const double complex *slow = (transposed ? b : a) + n, *fast = (transposed ? a : b) + n;
        double sum = 0;
        for (ptrdiff_t i = 0; i < rows * n; i++) {
            const double complex miss = out[i] - slow[first + i / n] * fast[i % n];
            sum += creal(miss * conj(miss));
        }
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        error = sqrt(sum) / n / n;
        if (rank == 0)
            printf("%dx%d, %s, %d ranks: %.1f ms; planning %.1f s; error %.1e, %s\n", n, n,
                   transposed ? "transposed" : "natural", ranks, 1e3 * seconds, planning, error,
                   error < TOLERANCE ? "correct" : "WRONG");
    }
    fftw_destroy_plan(plan);
    fftw_free(in), fftw_free(out), fftw_free(a), fftw_free(b);
    return error < TOLERANCE;
}

int main(int argc, char **argv)
{
    char *rest = NULL;
    const long n = argc == 4 ? strtol(argv[1], &rest, 10) : 0;
    const bool sized = n > 0 && n <= 1 << 24 && !*rest;
    const bool transposed = sized && strcmp(argv[2], "transposed") == 0;
    const bool measure = sized && strcmp(argv[3], "measure") == 0;
    if (!sized || (!transposed && strcmp(argv[2], "natural") != 0) ||
        (!measure && strcmp(argv[3], "estimate") != 0)) {
        fputs("Usage: dropin N natural|transposed measure|estimate\n", stderr);
        return 2;
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    fftw_mpi_init();
    const bool correct = run((int)n, transposed, measure ? FFTW_MEASURE : FFTW_ESTIMATE);
    fftw_mpi_cleanup();
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
