#include "exchange/mpi/pointers.h"

#include "exchange/mpi/proof.h"
#include "exchange/mpi/support.h"

static wefft_status check_rank(const struct fabric *fabric, bool off_node, int setting)
{
    const struct device_info *info = &fabric->device->runtime->info;
    const bool mapped = fabric->sharing.way == SHARING_OPENCL_NVIDIA;
    if (setting == 0) return FAIL(WEFFT_UNSUPPORTED, "WEFFT_GPU_AWARE is 0");
    if (info->cpu) return WEFFT_OK;
    if (info->kind == WEFFT_OPENCL && !mapped)
        return FAIL(WEFFT_UNSUPPORTED,
                    "the OpenCL buffers of %s have no address that MPI could use", info->name);
    if (setting == 1) return WEFFT_OK;
    TRY(support_check_cuda());
    return mapped ? support_check_mappings(off_node) : WEFFT_OK;
}

wefft_status pointers_open(struct fabric *fabric, bool off_node, int setting)
{
    const bool needs_cuda = fabric->sharing.way == SHARING_OPENCL_NVIDIA;
    TRY(team_agree(&fabric->all, check_rank(fabric, off_node, setting)));
    TRY(team_agree(&fabric->all, needs_cuda ? fabric_open_cuda(fabric) : WEFFT_OK));
    fabric_replace_way(fabric, off_node, WAY_STAGED, WAY_POINTERS);
    const wefft_status status = pointers_prove(fabric);
    if (status != WEFFT_OK) fabric_replace_way(fabric, off_node, WAY_POINTERS, WAY_STAGED);
    return status;
}
