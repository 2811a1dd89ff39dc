/* Devices have no long double, so those plans stay with FFTW-MPI. Each of its planners calls this
 * function, which is the place to say so. */
#include "core.h"

void fftwl_mpi_init(void)
{
    static bool said;
    if (!said && core_load() && core_load()->is_first_rank())
        fputs("wefft: long-double transforms stay with FFTW-MPI, on the CPU\n", stderr);
    said = true;

    const any_function init = ORIGINAL(fftwl_mpi_init);
    if (init) init();
}
