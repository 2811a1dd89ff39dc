#include "exchange/backend.h"

#include <stdatomic.h>

wefft_status backend_offer(const struct transport *transport, struct request *request)
{
    MPI_Comm comm = transport->all.comm;
    const int peer = request->chunks->peer;
    atomic_thread_fence(memory_order_release);
    TRY_MPI(MPI_Irecv(NULL, 0, MPI_BYTE, peer, TAG_TAKEN, comm, request_add_message(request)));
    TRY_MPI(MPI_Isend(&request->notice, 2, MPI_INT64_T, peer, TAG_READY, comm,
                      request_add_message(request)));
    return WEFFT_OK;
}

wefft_status backend_await(const struct transport *transport, struct request *request)
{
    return mpi_status(MPI_Irecv(&request->notice, 2, MPI_INT64_T, request->chunks->peer, TAG_READY,
                                transport->all.comm, request_add_message(request)),
                      "MPI_Irecv");
}

wefft_status backend_acknowledge(const struct transport *transport, struct request *request)
{
    return mpi_status(MPI_Isend(NULL, 0, MPI_BYTE, request->chunks->peer, TAG_TAKEN,
                                transport->all.comm, request_add_message(request)),
                      "MPI_Isend");
}
