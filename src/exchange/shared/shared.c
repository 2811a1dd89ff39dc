/* The shared route: the receiver uploads each chunk straight from the sender's ring. Messages only
 * say that a slot is ready, and that it has been taken. */
#include <stdatomic.h>
#include <unistd.h>

#include "exchange/staged/staged.h"

static wefft_status send(const struct fabric *fabric, struct message *message)
{
    MPI_Comm comm = fabric->all.comm;
    atomic_thread_fence(memory_order_release);
    TRY_MPI(MPI_Irecv(NULL, 0, MPI_BYTE, message->peer, TAG_TAKEN, comm, message_request(message)));
    TRY_MPI(MPI_Isend(&message->slot, 1, MPI_INT, message->peer, TAG_READY, comm,
                      message_request(message)));
    return WEFFT_OK;
}

static wefft_status receive(const struct fabric *fabric, struct message *message)
{
    return mpi_status(MPI_Irecv(&message->sender_slot, 1, MPI_INT, message->peer, TAG_READY,
                                fabric->all.comm, message_request(message)),
                      "MPI_Irecv");
}

static const char *find(const struct fabric *fabric, const struct message *message)
{
    atomic_thread_fence(memory_order_acquire);
    return ring_slot(&fabric_neighbour(fabric, message->peer)->ring, message->sender_slot);
}

static wefft_status acknowledge(const struct fabric *fabric, struct message *message)
{
    return mpi_status(MPI_Isend(NULL, 0, MPI_BYTE, message->peer, TAG_TAKEN, fabric->all.comm,
                                message_request(message)),
                      "MPI_Isend");
}

const struct staged_route route_shared = {send, receive, find, acknowledge};

/* Each rank writes a word for each neighbour into its ring, after all have mapped it. */
wefft_status route_shared_open(struct fabric *fabric, int descriptor)
{
    const struct team *node = &fabric->node;
    for (int distance = 1; distance < node->size; distance++) {
        const struct neighbour *to = &fabric->neighbours[(node->rank + distance) % node->size];
        struct neighbour *from =
            &fabric->neighbours[(node->rank + node->size - distance) % node->size];
        int theirs = -1;
        descriptors_shift(node, &fabric->sockets, distance,
                          to->route == WEFFT_ROUTE_MPI ? descriptor : -1, &theirs);
        if (theirs < 0) continue;
        ring_open(fabric->device->runtime, theirs, &from->ring); /* a failure shows in the proof */
        close(theirs);
    }
    MPI_Barrier(node->comm);
    for (int i = 0; i < node->size; i++)
        ((uint64_t *)fabric->outgoing.bytes)[i] = test_pattern(node->rank, i, 0);
    atomic_thread_fence(memory_order_seq_cst);
    MPI_Barrier(node->comm);
    for (int i = 0; i < node->size; i++) {
        const uint64_t *words = (const uint64_t *)fabric->neighbours[i].ring.bytes;
        fabric->notices[i].value = words && words[node->rank] == test_pattern(i, node->rank, 0);
    }
    return fabric_settle_route(fabric, WEFFT_ROUTE_SHARED);
}
