#include "exchange/team.h"

#include <stdio.h>

void team_explain(int code, const char *action)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    error_set("%s failed: %s", action, text);
}

static wefft_status enrol(struct team *team)
{
    TRY_MPI(MPI_Comm_set_errhandler(team->comm, MPI_ERRORS_RETURN));
    TRY_MPI(MPI_Comm_rank(team->comm, &team->rank));
    TRY_MPI(MPI_Comm_size(team->comm, &team->size));
    return WEFFT_OK;
}

wefft_status team_duplicate(MPI_Comm comm, struct team *team)
{
    int started = 0, ended = 0, between_groups = 0;
    *team = (struct team){.comm = MPI_COMM_NULL};
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended) return FAIL(WEFFT_INVALID, "MPI is not running; call MPI_Init first");
    if (comm == MPI_COMM_NULL) return FAIL(WEFFT_INVALID, "comm is MPI_COMM_NULL");
    TRY_MPI(MPI_Comm_test_inter(comm, &between_groups));
    if (between_groups) return FAIL(WEFFT_INVALID, "comm is an intercommunicator");
    TRY_MPI(MPI_Comm_dup(comm, &team->comm));
    return enrol(team);
}

wefft_status team_of_node(const struct team *all, struct team *node)
{
    *node = (struct team){.comm = MPI_COMM_NULL};
    TRY_MPI(MPI_Comm_split_type(all->comm, MPI_COMM_TYPE_SHARED, all->rank, MPI_INFO_NULL,
                                &node->comm));
    return enrol(node);
}

void team_free(struct team *team)
{
    if (team->comm != MPI_COMM_NULL) MPI_Comm_free(&team->comm);
}

wefft_status team_first_failure(const struct team *team, wefft_status status)
{
    if (team->size == 1) return status;
    int first = status == WEFFT_OK ? team->size : team->rank;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, team->comm));
    if (first == team->size) return WEFFT_OK;

    struct {
        wefft_status status;
        char text[ERROR_CAPACITY];
    } failure = {.status = status};
    snprintf(failure.text, sizeof failure.text, "%s", error_text());
    TRY_MPI(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, team->comm));
    return FAIL(failure.status, "rank %d: %s", first, failure.text);
}

bool team_all(const struct team *team, bool holds)
{
    int all = holds;
    return MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, team->comm) == MPI_SUCCESS &&
           all && holds;
}
