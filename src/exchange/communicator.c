#include "exchange/communicator.h"

#include <stdio.h>

void communicator_explain(int code, const char *action)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    error_set("%s failed: %s", action, text);
}

static wefft_status enrol(struct communicator *communicator)
{
    TRY_MPI(MPI_Comm_set_errhandler(communicator->comm, MPI_ERRORS_RETURN));
    TRY_MPI(MPI_Comm_rank(communicator->comm, &communicator->rank));
    TRY_MPI(MPI_Comm_size(communicator->comm, &communicator->size));
    return WEFFT_OK;
}

wefft_status communicator_duplicate(MPI_Comm comm, struct communicator *communicator)
{
    int started = 0, ended = 0, between_groups = 0;
    *communicator = (struct communicator){.comm = MPI_COMM_NULL};
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended) return FAIL(WEFFT_INVALID, "MPI is not running; call MPI_Init first");
    if (comm == MPI_COMM_NULL) return FAIL(WEFFT_INVALID, "comm is MPI_COMM_NULL");
    TRY_MPI(MPI_Comm_test_inter(comm, &between_groups));
    if (between_groups) return FAIL(WEFFT_INVALID, "comm is an intercommunicator");
    TRY_MPI(MPI_Comm_dup(comm, &communicator->comm));
    return enrol(communicator);
}

wefft_status communicator_of_node(const struct communicator *all, struct communicator *node)
{
    *node = (struct communicator){.comm = MPI_COMM_NULL};
    TRY_MPI(MPI_Comm_split_type(all->comm, MPI_COMM_TYPE_SHARED, all->rank, MPI_INFO_NULL,
                                &node->comm));
    return enrol(node);
}

void communicator_free(struct communicator *communicator)
{
    if (communicator->comm != MPI_COMM_NULL) MPI_Comm_free(&communicator->comm);
}

wefft_status communicator_first_failure(const struct communicator *communicator,
                                        wefft_status status)
{
    if (communicator->size == 1) return status;
    int first = status == WEFFT_OK ? communicator->size : communicator->rank;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, communicator->comm));
    if (first == communicator->size) return WEFFT_OK;

    struct {
        wefft_status status;
        char text[ERROR_CAPACITY];
    } failure = {.status = status};
    snprintf(failure.text, sizeof failure.text, "%s", error_text());
    TRY_MPI(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, communicator->comm));
    return FAIL(failure.status, "rank %d: %s", first, failure.text);
}

bool communicator_all(const struct communicator *communicator, bool holds)
{
    int all = holds;
    return MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, communicator->comm) ==
               MPI_SUCCESS &&
           all && holds;
}
