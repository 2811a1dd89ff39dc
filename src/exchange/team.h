/* The ranks of a context, and how they come to agree. */
#ifndef WEFFT_EXCHANGE_TEAM_H
#define WEFFT_EXCHANGE_TEAM_H

#include <mpi.h>

#include "base/error.h"

struct team {
    MPI_Comm comm;
    int rank, size;
};

void team_explain(int code, const char *action);

static inline wefft_status mpi_status(int code, const char *action)
{
    if (code == MPI_SUCCESS) return WEFFT_OK;
    team_explain(code, action);
    return WEFFT_MPI_ERROR;
}

#define TRY_MPI(call) TRY(mpi_status(call, #call))

/* Both collective. Free the new team even if they fail. */
wefft_status team_duplicate(MPI_Comm comm, struct team *team);
wefft_status team_of_node(const struct team *all, struct team *node);
void team_free(struct team *team);

wefft_status team_first_failure(const struct team *team, wefft_status status);

/* Collective. If any rank has failed, all return the failure of the lowest, and have its message.
 */
static inline wefft_status team_agree(const struct team *team, wefft_status status)
{
    const wefft_status agreed = team_first_failure(team, status);
    return agreed != WEFFT_OK ? agreed : status;
}

/* Collective. Whether `holds` on every rank. */
bool team_all(const struct team *team, bool holds);

#endif
