#include "exchange/settings.h"

#include <string.h>

#include "base/integer.h"
#include "base/text.h"
#include "plan/traffic.h"

static wefft_status read_fastest_route(int *fastest)
{
    static const char *const names[] = {"direct", "shared", "mpi"};
    const char *request = text_from_environment("WEFFT_ROUTE");
    for (*fastest = 0; *fastest < (int)COUNT_OF(names); ++*fastest)
        if (!request || strcmp(request, names[*fastest]) == 0) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "WEFFT_ROUTE is \"%s\"; it takes direct, shared or mpi", request);
}

static wefft_status read_packet_bytes(int64_t *bytes)
{
    int64_t given = 0;
    TRY(text_read_size("WEFFT_PACKET_BYTES", LEAST_PACKET_BYTES, &given));
    if (given) *bytes = min64(GPU_CHUNK_BYTES, given);
    return WEFFT_OK;
}

wefft_status settings_read(const struct team *all, const struct team *node,
                           struct settings *settings)
{
    *settings = (struct settings){.gpu_aware = NOT_SET, .packet_bytes = INT64_MAX};
    wefft_status status = read_fastest_route(&settings->fastest);
    THEN(status, text_read_switch("WEFFT_SEPARATE_GPUS", &settings->separate));
    THEN(status, text_read_switch("WEFFT_GPU_AWARE", &settings->gpu_aware));
    THEN(status, read_packet_bytes(&settings->packet_bytes));
    TRY(team_agree(all, status));
    settings->route_is_set = !team_all(all, !text_from_environment("WEFFT_ROUTE"));
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &settings->fastest, 1, MPI_INT, MPI_MAX, node->comm));
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &settings->separate, 1, MPI_INT, MPI_MAX, node->comm));
    TRY_MPI(
        MPI_Allreduce(MPI_IN_PLACE, &settings->packet_bytes, 1, MPI_INT64_T, MPI_MIN, all->comm));
    if (settings->packet_bytes == INT64_MAX) settings->packet_bytes = 0;
    return WEFFT_OK;
}
