#include "exchange/notice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

wefft_status notice_once(const struct communicator *all, atomic_flag *said, const char *text)
{
    int first = *text ? all->rank : all->size;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, all->comm));
    if (first < all->size && !atomic_flag_test_and_set(said) && first == all->rank)
        fprintf(stderr, "wefft: %s\n", text);
    return WEFFT_OK;
}

wefft_status notice_fallback(const struct transport *transport, bool fell_back)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    char text[NOTICE_CAPACITY] = "";
    int count = fell_back;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, transport->all.comm));
    if (count > 0)
        text_append(text, sizeof text,
                    "%d of %d ranks found no GPU and run on the CPU "
                    "(WEFFT_DEVICE=cpu accepts that; WEFFT_DEVICE=gpu makes it an error)",
                    count, transport->all.size);
    return notice_once(&transport->all, &said, text);
}

/* Counts the ranks of the node that have a GPU, and their different GPUs. */
static wefft_status count_gpus_in_use(const struct transport *transport, int *ranks, int *gpus)
{
    const char *address = transport->device->runtime->info.address;
    const uint64_t own = *address ? hash_bytes(HASH_SEED, address, strlen(address)) : 0;
    const struct communicator *node = &transport->node;
    uint64_t *all = calloc((size_t)node->size, sizeof *all);
    wefft_status status =
        communicator_agree(&transport->all, all ? WEFFT_OK : OUT_OF_HOST_MEMORY());
    THEN(status, mpi_status(MPI_Allgather(&own, 1, MPI_UINT64_T, all, 1, MPI_UINT64_T, node->comm),
                            "MPI_Allgather"));
    for (int rank = 0; status == WEFFT_OK && rank < node->size; rank++) {
        int first = 0;
        while (all[first] != all[rank])
            first++;
        *ranks += all[rank] != 0;
        *gpus += all[rank] != 0 && first == rank;
    }
    free(all);
    return status;
}

wefft_status notice_idle_gpus(const struct transport *transport)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    char text[NOTICE_CAPACITY] = "", host[MPI_MAX_PROCESSOR_NAME] = "";
    int ranks = 0, used = 0, length = 0;
    TRY(count_gpus_in_use(transport, &ranks, &used));
    const int visible = used < ranks ? transport->device->runtime->count_gpus() : 0;
    if (used < visible && MPI_Get_processor_name(host, &length) == MPI_SUCCESS)
        text_append(text, sizeof text,
                    "on %s, %d ranks share %d of %d GPUs, and the rest are idle; "
                    "choose each rank's GPU by wefft_local_rank, or wefft.local_rank in Python",
                    host, ranks, used, visible);
    return notice_once(&transport->all, &said, text);
}
