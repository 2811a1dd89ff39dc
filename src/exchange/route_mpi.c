/* The mpi route: a message carries each chunk from the sender's ring into the receiver's. */
#include "exchange/staged.h"

static wefft_status send(const struct fabric *fabric, struct parcel *parcel)
{
    return mpi_status(MPI_Isend(ring_slot(&fabric->outgoing, parcel->slot), parcel->bytes, MPI_BYTE,
                                parcel->peer, TAG_CHUNK, fabric->all.comm, parcel->requests),
                      "MPI_Isend");
}

static wefft_status receive(const struct fabric *fabric, struct parcel *parcel)
{
    return mpi_status(MPI_Irecv(ring_slot(&fabric->incoming, parcel->slot), parcel->bytes, MPI_BYTE,
                                parcel->peer, TAG_CHUNK, fabric->all.comm, parcel->requests),
                      "MPI_Irecv");
}

static const char *find(const struct fabric *fabric, const struct parcel *parcel)
{
    return ring_slot(&fabric->incoming, parcel->slot);
}

static wefft_status acknowledge(const struct fabric *fabric, struct parcel *parcel)
{
    (void)fabric, (void)parcel;
    return WEFFT_OK;
}

const struct staged_route route_mpi = {send, receive, find, acknowledge};
