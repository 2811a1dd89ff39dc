/* Preloaded, this gives the answers of other MPIs. Variables:
 *   MOCK_MPI          the name and version
 *   MOCK_MPI_AWARE    1 if it reports support for CUDA
 *   MOCK_MPI_DAMAGES  1 if long synchronous messages leave without their last byte */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(default)

/* NOLINTBEGIN(readability-redundant-declaration) */
int MPIX_Query_cuda_support(void);
int MPIX_GPU_query_support(int gpu_type, int *is_supported);
/* NOLINTEND(readability-redundant-declaration) */

int MPIX_Query_cuda_support(void)
{
    const char *aware = getenv("MOCK_MPI_AWARE");
    return aware && *aware == '1';
}

#ifdef MPICH
int MPIX_GPU_query_support(int gpu_type, int *is_supported)
{
    *is_supported = gpu_type == 0 && MPIX_Query_cuda_support();
    return MPI_SUCCESS;
}
#endif

int MPI_Get_library_version(char *version, int *resultlen)
{
    const char *name = getenv("MOCK_MPI");
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "%s", name ? name : "");
    return MPI_SUCCESS;
}

int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    const int lost = getenv("MOCK_MPI_DAMAGES") && count > 1 << 16;
    return PMPI_Issend(buf, count - lost, datatype, dest, tag, comm, request);
}
