/* An MPI that is not GPU-aware crashes on a device pointer, so it is asked before it is tried. */
#include "exchange/mpi/pointers.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "exchange/mpi/trial.h"

/* Open MPI has the first, and MPICH and Cray's MPI the second. The MPI that a program runs with
 * need not be the one that wefft was built with. */
/* NOLINTBEGIN(readability-redundant-declaration) */
__attribute__((weak)) int MPIX_Query_cuda_support(void);
__attribute__((weak)) int MPIX_GPU_query_support(int gpu_type, int *is_supported);
/* NOLINTEND(readability-redundant-declaration) */

static bool mpi_supports_cuda(void)
{
    enum { CUDA = 0 };
    int supported = 0;
    if (MPIX_GPU_query_support)
        return MPIX_GPU_query_support(CUDA, &supported) == MPI_SUCCESS && supported;
    return MPIX_Query_cuda_support && MPIX_Query_cuda_support();
}

/* Such as 40107 for "4.1.7". */
static long version_number(const char *text)
{
    long number = 0;
    for (int part = 0; part < 3; part++) {
        char *rest = NULL;
        number = 100 * number + strtol(text, &rest, 10);
        text = rest + (*rest == '.');
    }
    return number;
}

/* Exported buffers are mappings of CUDA's virtual memory, which not every GPU-aware MPI knows. */
static wefft_status check_mappings_are_known(const struct fabric *fabric)
{
    static const char open_mpi[] = "Open MPI v";
    char name[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    TRY_MPI(MPI_Get_library_version(name, &length));
    if (strncmp(name, open_mpi, strlen(open_mpi)) == 0) {
        const long version = version_number(name + strlen(open_mpi));
        if (version >= (version < 50000 ? 40107 : 50006)) return WEFFT_OK;
        return FAIL(WEFFT_UNSUPPORTED,
                    "Open MPI knows mapped device memory only from 4.1.7 and 5.0.6 on");
    }
    if (!fabric_stages_in_node(fabric)) return WEFFT_OK;
    return FAIL(WEFFT_UNSUPPORTED,
                "only Open MPI is known to pass mapped device memory within a node");
}

static wefft_status check_rank(const struct fabric *fabric, bool vouched_for)
{
    const struct device_info *info = &fabric->device->runtime->info;
    const bool opencl = info->kind == WEFFT_OPENCL;
    if (info->cpu) return WEFFT_OK;
    if (opencl && fabric->sharing.way != SHARING_OPENCL_NVIDIA)
        return FAIL(WEFFT_UNSUPPORTED,
                    "the OpenCL buffers of %s have no address that MPI could use", info->name);
    if (vouched_for) return WEFFT_OK;
    if (!mpi_supports_cuda())
        return FAIL(WEFFT_UNSUPPORTED, "MPI does not report support for CUDA");
    return opencl || fabric->exports ? check_mappings_are_known(fabric) : WEFFT_OK;
}

static void replace_way(struct fabric *fabric, enum way old, enum way new)
{
    for (int rank = 0; rank < fabric->all.size; rank++)
        if (fabric->network.links[rank].way == old) fabric->network.links[rank].way = (uint8_t) new;
}

/* Collective. */
static wefft_status try_pointers(struct fabric *fabric, bool vouched_for)
{
    TRY(team_agree(&fabric->all, check_rank(fabric, vouched_for)));
    const bool needs_cuda = fabric->sharing.way == SHARING_OPENCL_NVIDIA;
    TRY(team_agree(&fabric->all, needs_cuda ? fabric_open_cuda(fabric) : WEFFT_OK));
    replace_way(fabric, WAY_STAGED, WAY_POINTERS);
    fabric->site.by_address = true;
    return trial_prove_pointers(fabric);
}

/* Speaks once in the life of the process. */
wefft_status pointers_open(struct fabric *fabric, int setting)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    if (!team_all(&fabric->all, setting != 0)) return WEFFT_OK;
    const wefft_status status = try_pointers(fabric, setting == 1);
    if (status == WEFFT_OK || status == WEFFT_MPI_ERROR) return status;
    replace_way(fabric, WAY_POINTERS, WAY_STAGED);
    if (fabric->all.rank == 0 && !atomic_flag_test_and_set(&said))
        fprintf(
            stderr,
            "wefft: messages are staged through the host (WEFFT_GPU_AWARE=0 accepts that); %s\n",
            error_text());
    return WEFFT_OK;
}
