/* The core's side of core.h. */
#include "core.h"

static __typeof__(original_find) *find_original;

any_function original_find(const char *name)
{
    return find_original(name);
}

MPI_Comm comm_from_fortran(MPI_Fint comm)
{
    return MPI_Comm_f2c(comm);
}

bool is_first_rank(void)
{
    int running = 0;
    MPI_Initialized(&running);
    return !running || process_in(MPI_COMM_WORLD).rank == 0;
}

const struct core *wefft_fftw_core(__typeof__(original_find) *find)
{
#define CORE_VALUE(name) name,
    static const struct core core = {CORE_FUNCTIONS(CORE_VALUE)};
    find_original = find;
    return &core;
}
