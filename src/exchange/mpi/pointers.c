#include "exchange/mpi/pointers.h"

#include "exchange/mpi/support.h"
#include "exchange/proof.h"

static wefft_status check_rank(const struct transport *transport, bool off_node, int setting)
{
    const struct device_info *info = &transport->device->runtime->info;
    const bool mapped = sharing_is_mapped_by_cuda(&transport->sharing);
    if (setting == 0) return FAIL(WEFFT_UNSUPPORTED, "WEFFT_GPU_AWARE is 0");
    if (info->cpu) return WEFFT_OK;
    if (!info->memory_is_address && !mapped)
        return FAIL(WEFFT_UNSUPPORTED,
                    "the OpenCL buffers of %s have no address that MPI could use", info->name);
    if (setting == 1) return WEFFT_OK;
    TRY(support_check_cuda());
    return mapped ? support_check_mappings(off_node) : WEFFT_OK;
}

wefft_status pointers_open(struct transport *transport, bool off_node, int setting)
{
    const bool needs_cuda = sharing_is_mapped_by_cuda(&transport->sharing);
    TRY(communicator_agree(&transport->all, check_rank(transport, off_node, setting)));
    TRY(communicator_agree(&transport->all,
                           needs_cuda ? transport_open_cuda(transport) : WEFFT_OK));
    return proof_of_method(transport, off_node, METHOD_POINTERS);
}
