/* Preloaded, this gives the answers and the faults of other MPIs. Variables:
 *   MOCK_MPI          the name and version
 *   MOCK_MPI_AWARE    1 if it reports support for CUDA
 *   MOCK_MPI_DAMAGES  1 if long synchronous messages leave without their last byte
 *   MOCK_UCX          the minor version of the UCX 1 that it runs on, if any
 *   MOCK_UCX_LACKS    a module that it has not loaded, such as libuct_cuda.so.0
 *   MOCK_MPI_SLOW     "device" or "host": each chunk that leaves such memory takes 100 ms
 *   MOCK_MPI_STALLS   so many of the first messages of more than 1 MiB take 300 ms
 *   MOCK_MPI_FAULT    what rank 1 does with device memory: a "send" or a "receive" fails, or a
 *                     message is "lost". With "large", only sends of more than 1 MiB fail. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mock.h"
#include "runtime/cuda/driver.h"

#pragma GCC visibility push(default)

/* NOLINTBEGIN(readability-redundant-declaration) */
int MPIX_Query_cuda_support(void);
int MPIX_GPU_query_support(int gpu_type, int *is_supported);
/* NOLINTEND(readability-redundant-declaration) */
void ucp_get_version(unsigned *major, unsigned *minor, unsigned *release);

static bool is_set(const char *name, const char *value)
{
    const char *text = getenv(name);
    return text && strcmp(text, value) == 0;
}

int MPIX_Query_cuda_support(void)
{
    return is_set("MOCK_MPI_AWARE", "1");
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

/* ---- UCX ---- */

void ucp_get_version(unsigned *major, unsigned *minor, unsigned *release)
{
    const char *text = getenv("MOCK_UCX");
    *major = 1;
    *minor = text ? (unsigned)strtoul(text, NULL, 10) : 0;
    *release = 0;
}

void *dlopen(const char *file, int mode)
{
    const bool of_ucx = file && strncmp(file, "libuc", strlen("libuc")) == 0;
    if (!(mode & RTLD_NOLOAD) || !of_ucx) return NEXT(dlopen)(file, mode);
    if (!getenv("MOCK_UCX") || is_set("MOCK_UCX_LACKS", file)) return NULL;
    return NEXT(dlopen)(NULL, RTLD_LAZY);
}

/* ---- Messages ---- */

static bool is_on_device(const void *address)
{
    int (*ask)(unsigned, const int *, void **, const void *) = NULL;
    int type = 0;
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), *answer = &type;
    void *symbol = driver ? dlsym(driver, "cuPointerGetAttributes") : NULL;
    memcpy(&ask, &symbol, sizeof symbol);
    if (ask) ask(1, &(int){CUDA_POINTER_ATTRIBUTE_MEMORY_TYPE}, &answer, address);
    return type == CUDA_MEMORYTYPE_DEVICE;
}

static bool has_fault(const char *fault, const void *address, MPI_Comm comm)
{
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    return rank == 1 && is_set("MOCK_MPI_FAULT", fault) && is_on_device(address);
}

int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    if (has_fault("send", buf, comm) || (count > 1 << 20 && has_fault("large", buf, comm)))
        return MPI_ERR_OTHER;
    if (has_fault("lost", buf, comm)) dest = MPI_PROC_NULL;
    if (getenv("MOCK_MPI_SLOW") && is_set("MOCK_MPI_SLOW", is_on_device(buf) ? "device" : "host"))
        usleep(100000);
    static long stalled;
    const char *stalls = getenv("MOCK_MPI_STALLS");
    if (stalls && count > 1 << 20 && stalled++ < strtol(stalls, NULL, 10)) usleep(300000);
    const int lost = getenv("MOCK_MPI_DAMAGES") && count > 1 << 16;
    return PMPI_Issend(buf, count - lost, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    if (has_fault("receive", buf, comm)) return MPI_ERR_OTHER;
    return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}
