/* The ranks of a context, and how they come to agree. */
#ifndef WEFFT_EXCHANGE_COMMUNICATOR_H
#define WEFFT_EXCHANGE_COMMUNICATOR_H

#include <mpi.h>

#include "base/error.h"

struct communicator {
    MPI_Comm comm;
    int rank, size;
};

void communicator_explain(int code, const char *action);

static inline wefft_status mpi_status(int code, const char *action)
{
    if (code == MPI_SUCCESS) return WEFFT_OK;
    communicator_explain(code, action);
    return WEFFT_MPI_ERROR;
}

#define TRY_MPI(call) TRY(mpi_status(call, #call))

/* Both collective. Free the new communicator even if they fail. */
wefft_status communicator_duplicate(MPI_Comm comm, struct communicator *communicator);
wefft_status communicator_of_node(const struct communicator *all, struct communicator *node);
void communicator_free(struct communicator *communicator);

wefft_status communicator_first_failure(const struct communicator *communicator,
                                        wefft_status status);

/* Collective. If any rank has failed, all return the failure of the lowest, and have its message.
 */
static inline wefft_status communicator_agree(const struct communicator *communicator,
                                              wefft_status status)
{
    const wefft_status agreed = communicator_first_failure(communicator, status);
    return agreed != WEFFT_OK ? agreed : status;
}

/* Collective. Whether `holds` on every rank. */
bool communicator_all(const struct communicator *communicator, bool holds);

#endif
