#include "exchange/nccl/connect.h"

#include "base/clock.h"

/* Collective. NCCL would wait for ever for a rank that has failed, so the ranks keep asking each
 * other. */
static wefft_status await_all(const struct communicator *all, struct nccl *nccl,
                              wefft_status status)
{
    const double patience = 30 + 0.02 * all->size, start = clock_seconds();
    for (bool ready = false;; clock_nap(2000)) {
        THEN(status, nccl_poll(nccl, &ready));
        if (!ready && clock_seconds() > start + patience)
            THEN(status, FAIL(WEFFT_UNSUPPORTED, "NCCL did not connect within %.0f s", patience));
        TRY(communicator_agree(all, status));
        if (communicator_all(all, ready)) return WEFFT_OK;
    }
}

wefft_status nccl_connect(const struct transport *transport, struct nccl **nccl)
{
    const struct communicator *all = &transport->all;
    struct nccl_id id = {{0}};
    struct nccl *made = NULL;
    TRY(communicator_agree(all, all->rank == 0 ? nccl_make_id(&id) : WEFFT_OK));
    TRY_MPI(MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, all->comm));
    wefft_status status = nccl_open(transport_cuda(transport), &id, all->rank, all->size, &made);
    status = await_all(all, made, status);
    if (status == WEFFT_OK)
        *nccl = made;
    else
        nccl_abort(made);
    return status;
}
