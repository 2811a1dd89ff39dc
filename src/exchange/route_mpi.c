/* The mpi route: messages carry each chunk from the sender's ring into the receiver's. */
#include "base/integer.h"
#include "exchange/staged.h"

/* MPI shakes hands before a large message. On a network that handshake queues behind the data that
 * flows the other way, so the two directions take turns. Packets are small enough to go without.
 * Within a node, large messages are the faster. */
static int packet_bytes(const struct fabric *fabric, const struct parcel *parcel, int first)
{
    const int most = fabric_neighbour(fabric, parcel->peer) ? CHUNK_BYTES : PACKET_BYTES;
    return (int)min64(most, parcel->bytes - first);
}

/* The first packet is synchronous, so that a slow receiver's MPI never has to keep more than a ring
 * of this rank's. */
static wefft_status send(const struct fabric *fabric, struct parcel *parcel)
{
    const char *slot = ring_slot(&fabric->outgoing, parcel->slot);
    for (int first = 0, bytes = 0; first < parcel->bytes; first += bytes) {
        bytes = packet_bytes(fabric, parcel, first);
        const int code = (first == 0 ? MPI_Issend : MPI_Isend)(
            slot + first, bytes, MPI_BYTE, parcel->peer, TAG_CHUNK, fabric->all.comm,
            parcel_request(parcel));
        TRY(mpi_status(code, "sending a message"));
    }
    return WEFFT_OK;
}

static wefft_status receive(const struct fabric *fabric, struct parcel *parcel)
{
    char *slot = ring_slot(&fabric->incoming, parcel->slot);
    for (int first = 0, bytes = 0; first < parcel->bytes; first += bytes) {
        bytes = packet_bytes(fabric, parcel, first);
        TRY_MPI(MPI_Irecv(slot + first, bytes, MPI_BYTE, parcel->peer, TAG_CHUNK, fabric->all.comm,
                          parcel_request(parcel)));
    }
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
