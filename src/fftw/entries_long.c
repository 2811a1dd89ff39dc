/* Devices have no long double, so those plans stay with FFTW-MPI. Each of its planners calls this
 * function, which is the place to say so. */
#include "original.h"
#include "request.h"

void fftwl_mpi_init(void)
{
    static bool said;
    int running = 0;
    MPI_Initialized(&running);
    if (!said && (!running || seat_in(MPI_COMM_WORLD).rank == 0))
        fputs("wefft: long-double transforms stay with FFTW-MPI, on the CPU\n", stderr);
    said = true;

    const any_function init = ORIGINAL(fftwl_mpi_init);
    if (init) init();
}
