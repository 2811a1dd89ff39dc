#include "exchange/settings.h"

#include <string.h>

#include "base/integer.h"
#include "base/text.h"
#include "plan/schedule/traffic.h"

static wefft_status read_fastest_route(int *fastest)
{
    static const char *const names[] = {"direct", "shared", "mpi"};
    const char *mpi_request = text_from_environment("WEFFT_ROUTE");
    for (*fastest = 0; *fastest < (int)COUNT_OF(names); ++*fastest)
        if (!mpi_request || strcmp(mpi_request, names[*fastest]) == 0) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "WEFFT_ROUTE is \"%s\"; it takes direct, shared or mpi",
                mpi_request);
}

static wefft_status read_packet_bytes(int64_t *bytes)
{
    int64_t given = 0;
    TRY(text_read_size("WEFFT_PACKET_BYTES", LEAST_PACKET_BYTES, &given));
    if (given) *bytes = min64(GPU_CHUNK_BYTES, given);
    return WEFFT_OK;
}

wefft_status settings_read(const struct communicator *all, const struct communicator *node,
                           struct settings *settings)
{
    *settings = (struct settings){.gpu_aware = NOT_SET, .nccl = NOT_SET, .packet_bytes = INT64_MAX};
    wefft_status status = read_fastest_route(&settings->fastest);
    THEN(status, text_read_switch("WEFFT_SEPARATE_GPUS", &settings->separate));
    THEN(status, text_read_switch("WEFFT_GPU_AWARE", &settings->gpu_aware));
    THEN(status, text_read_switch("WEFFT_NCCL", &settings->nccl));
    THEN(status, read_packet_bytes(&settings->packet_bytes));
    TRY(communicator_agree(all, status));
    settings->route_is_set = !communicator_all(all, !text_from_environment("WEFFT_ROUTE"));
    const bool may = communicator_all(all, settings->nccl != 0),
               must = !communicator_all(all, settings->nccl != 1);
    settings->nccl = !may ? 0 : must ? 1 : NOT_SET;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &settings->fastest, 1, MPI_INT, MPI_MAX, node->comm));
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &settings->separate, 1, MPI_INT, MPI_MAX, node->comm));
    TRY_MPI(
        MPI_Allreduce(MPI_IN_PLACE, &settings->packet_bytes, 1, MPI_INT64_T, MPI_MIN, all->comm));
    if (settings->packet_bytes == INT64_MAX) settings->packet_bytes = 0;
    return WEFFT_OK;
}
