/* For late_host.c: transforms an impulse, and names each MPI that the process has loaded. */
#include <fftw3-mpi.h>
#include <link.h>
#include <string.h>

static int name_mpi(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (strstr(library->dlpi_name, "/libmpi.so") || strstr(library->dlpi_name, "/libmpich.so"))
        printf(", with %s", library->dlpi_name);
    return 0;
}

__attribute__((visibility("default"))) int run(void)
{
    static fftw_complex data[64];
    int rank = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fftw_mpi_init();
    fftw_plan plan =
        fftw_mpi_plan_dft_2d(8, 8, data, data, MPI_COMM_WORLD, FFTW_FORWARD, FFTW_ESTIMATE);
    data[0][0] = rank == 0;
    fftw_execute(plan);
    printf(data[9][0] == 1 && strstr(fftw_sprint_plan(plan), "wefft") ? "correct" : "wrong");
    dl_iterate_phdr(name_mpi, NULL);
    putchar('\n');
    fftw_destroy_plan(plan);
    return MPI_Finalize();
}
