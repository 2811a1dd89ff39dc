/* The mpi route: messages carry each chunk, between rings or between the buffers themselves. */
#include "base/integer.h"
#include "exchange/carrier.h"

/* The first message of a chunk is synchronous, so that a slow receiver's MPI never has to keep more
 * than a ring of this rank's. */
static wefft_status post(const struct fabric *fabric, struct flight *flight, bool sends)
{
    for (const struct chunk *chunk = flight->chunks; chunk < flight->chunks + flight->batch->count;
         chunk++)
        for (int64_t first = 0; first < chunk->bytes; first += chunk->message_bytes) {
            char *start = flight->bytes + (chunk->offset - flight->batch->offset) + first;
            const int bytes = (int)min64(chunk->message_bytes, chunk->bytes - first);
            MPI_Comm comm = fabric->all.comm;
            MPI_Request *request = flight_request(flight);
            const int code =
                sends ? (first == 0 ? MPI_Issend : MPI_Isend)(start, bytes, MPI_BYTE, chunk->peer,
                                                              TAG_CHUNK, comm, request)
                      : MPI_Irecv(start, bytes, MPI_BYTE, chunk->peer, TAG_CHUNK, comm, request);
            TRY(mpi_status(code, sends ? "sending a message" : "receiving a message"));
        }
    return WEFFT_OK;
}

static wefft_status send(const struct fabric *fabric, struct flight *flight)
{
    return post(fabric, flight, true);
}

static wefft_status receive(const struct fabric *fabric, struct flight *flight)
{
    return post(fabric, flight, false);
}

const struct carrier carrier_messages = {send, receive, NULL};
