/* The mpi route: messages carry each chunk from the sender's ring into the receiver's. */
#include "base/integer.h"
#include "exchange/staged/staged.h"

/* MPI shakes hands before a large message. On a network that handshake queues behind the data that
 * flows the other way, so the two directions take turns. Packets are small enough to go without.
 * Within a node, large messages are the faster. */
static int packet_bytes(const struct fabric *fabric, const struct message *message, int first)
{
    const int most = fabric_neighbour(fabric, message->peer) ? CHUNK_BYTES : PACKET_BYTES;
    return (int)min64(most, message->bytes - first);
}

/* The first packet is synchronous, so that a slow receiver's MPI never has to keep more than a ring
 * of this rank's. */
static wefft_status send(const struct fabric *fabric, struct message *message)
{
    const char *slot = ring_slot(&fabric->outgoing, message->slot);
    for (int first = 0, bytes = 0; first < message->bytes; first += bytes) {
        bytes = packet_bytes(fabric, message, first);
        const int code = (first == 0 ? MPI_Issend : MPI_Isend)(
            slot + first, bytes, MPI_BYTE, message->peer, TAG_CHUNK, fabric->all.comm,
            message_request(message));
        TRY(mpi_status(code, "sending a message"));
    }
    return WEFFT_OK;
}

static wefft_status receive(const struct fabric *fabric, struct message *message)
{
    char *slot = ring_slot(&fabric->incoming, message->slot);
    for (int first = 0, bytes = 0; first < message->bytes; first += bytes) {
        bytes = packet_bytes(fabric, message, first);
        TRY_MPI(MPI_Irecv(slot + first, bytes, MPI_BYTE, message->peer, TAG_CHUNK, fabric->all.comm,
                          message_request(message)));
    }
    return WEFFT_OK;
}

static const char *find(const struct fabric *fabric, const struct message *message)
{
    return ring_slot(&fabric->incoming, message->slot);
}

static wefft_status acknowledge(const struct fabric *fabric, struct message *message)
{
    (void)fabric, (void)message;
    return WEFFT_OK;
}

const struct staged_route route_mpi = {send, receive, find, acknowledge};
