#include "exchange/carrier.h"

#include <stdatomic.h>

wefft_status carrier_offer(const struct fabric *fabric, struct flight *flight)
{
    MPI_Comm comm = fabric->all.comm;
    const int peer = flight->chunks->peer;
    atomic_thread_fence(memory_order_release);
    TRY_MPI(MPI_Irecv(NULL, 0, MPI_BYTE, peer, TAG_TAKEN, comm, flight_request(flight)));
    TRY_MPI(
        MPI_Isend(&flight->notice, 2, MPI_INT64_T, peer, TAG_READY, comm, flight_request(flight)));
    return WEFFT_OK;
}

wefft_status carrier_await(const struct fabric *fabric, struct flight *flight)
{
    return mpi_status(MPI_Irecv(&flight->notice, 2, MPI_INT64_T, flight->chunks->peer, TAG_READY,
                                fabric->all.comm, flight_request(flight)),
                      "MPI_Irecv");
}

wefft_status carrier_acknowledge(const struct fabric *fabric, struct flight *flight)
{
    return mpi_status(MPI_Isend(NULL, 0, MPI_BYTE, flight->chunks->peer, TAG_TAKEN,
                                fabric->all.comm, flight_request(flight)),
                      "MPI_Isend");
}
