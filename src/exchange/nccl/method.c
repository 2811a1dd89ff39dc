#include "exchange/nccl/method.h"

#include "base/text.h"
#include "exchange/nccl/connect.h"
#include "exchange/revocation.h"

/* Collective over the node. NCCL refuses ranks that share a GPU, but takes seconds to say so. With
 * NCCL_HOSTID, it can be told that they are on different hosts. */
static wefft_status check_rank(struct transport *transport)
{
    const struct device_info *info = &transport->device->runtime->info;
    const struct notice own = {transport->sharing.device[0], transport->sharing.device[1]};
    TRY(transport_announce(transport, own));
    if (!info->memory_is_address && !sharing_is_mapped_by_cuda(&transport->sharing))
        return FAIL(WEFFT_UNSUPPORTED, "it cannot reach the buffers of %s", info->name);
    for (int i = 0; i < transport->node.rank && !text_from_environment("NCCL_HOSTID"); i++)
        if (transport->notices[i].value == own.value && transport->notices[i].offset == own.offset)
            return FAIL(WEFFT_UNSUPPORTED, "it needs a GPU for each rank");
    return WEFFT_OK;
}

static wefft_status make_queue(struct transport *transport)
{
    if (sharing_is_mapped_by_cuda(&transport->sharing)) TRY(transport_open_cuda(transport));
    struct runtime *cuda = transport_cuda(transport);
    return cuda->create_queue(cuda, &transport->nccl_queue);
}

wefft_status nccl_method_open(struct transport *transport)
{
    const struct communicator *all = &transport->all;
    struct revocation *revocation = transport->revocation;
    TRY(communicator_agree(all, check_rank(transport)));
    TRY(communicator_agree(all, nccl_load()));
    wefft_status status = communicator_agree(all, make_queue(transport));
    THEN(status, alerts_open(all, transport->node.size == all->size, revocation_hear, transport,
                             &revocation->alerts));
    THEN(status, nccl_connect(transport, &revocation->nccl));
    THEN(status, communicator_agree(all, revocation_watch(transport)));
    if (status != WEFFT_OK) nccl_method_close(transport);
    return status;
}

void nccl_method_close(struct transport *transport)
{
    if (!transport->nccl_queue) return;
    struct runtime *cuda = transport_cuda(transport);
    struct revocation *revocation = transport->revocation;
    revocation_stop_watching(transport);
    alerts_close(revocation->alerts);
    nccl_close(revocation->nccl);
    cuda->free_queue(cuda, transport->nccl_queue);
    revocation->alerts = NULL;
    revocation->nccl = NULL;
    revocation->revoked = false;
    revocation->blame = BLAME_NONE;
    transport->nccl_queue = NULL;
}
