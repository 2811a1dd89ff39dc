/* The mpi route: messages carry each chunk from the sender's ring into the receiver's.
 *
 * MPI shakes hands before a large message. On a network that handshake queues behind the data that
 * flows the other way, so the two directions take turns. Packets are small enough to go without. */
#include "base/integer.h"
#include "exchange/staged.h"

static int packet_bytes(const struct parcel *parcel, int first)
{
    return (int)min64(PACKET_BYTES, parcel->bytes - first);
}

/* The first packet is synchronous, so that a slow receiver's MPI never has to keep more than a ring
 * of this rank's. */
static wefft_status send(const struct fabric *fabric, struct parcel *parcel)
{
    const char *slot = ring_slot(&fabric->outgoing, parcel->slot);
    MPI_Comm comm = fabric->all.comm;
    TRY_MPI(MPI_Issend(slot, packet_bytes(parcel, 0), MPI_BYTE, parcel->peer, TAG_CHUNK, comm,
                       parcel_request(parcel)));
    for (int first = PACKET_BYTES; first < parcel->bytes; first += PACKET_BYTES)
        TRY_MPI(MPI_Isend(slot + first, packet_bytes(parcel, first), MPI_BYTE, parcel->peer,
                          TAG_CHUNK, comm, parcel_request(parcel)));
    return WEFFT_OK;
}

static wefft_status receive(const struct fabric *fabric, struct parcel *parcel)
{
    char *slot = ring_slot(&fabric->incoming, parcel->slot);
    for (int first = 0; first < parcel->bytes; first += PACKET_BYTES)
        TRY_MPI(MPI_Irecv(slot + first, packet_bytes(parcel, first), MPI_BYTE, parcel->peer,
                          TAG_CHUNK, fabric->all.comm, parcel_request(parcel)));
    return WEFFT_OK;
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
