/* The mpi route: messages carry each chunk, between rings or between the buffers themselves. */
#include "base/integer.h"
#include "exchange/backend.h"

/* The first message of a chunk is synchronous, so that a slow receiver's MPI never has to keep more
 * than a ring of this rank's. */
static wefft_status post(const struct transport *transport, struct request *request, bool sends)
{
    for (const struct chunk *chunk = request->chunks;
         chunk < request->chunks + request->segment->count; chunk++)
        for (int64_t first = 0; first < chunk->bytes; first += chunk->message_bytes) {
            char *start = request->bytes + (chunk->offset - request->segment->offset) + first;
            const int bytes = (int)min64(chunk->message_bytes, chunk->bytes - first);
            MPI_Comm comm = transport->all.comm;
            MPI_Request *mpi_request = request_add_message(request);
            const int code =
                sends
                    ? (first == 0 ? MPI_Issend : MPI_Isend)(start, bytes, MPI_BYTE, chunk->peer,
                                                            TAG_CHUNK, comm, mpi_request)
                    : MPI_Irecv(start, bytes, MPI_BYTE, chunk->peer, TAG_CHUNK, comm, mpi_request);
            TRY(mpi_status(code, sends ? "sending a message" : "receiving a message"));
        }
    return WEFFT_OK;
}

static wefft_status send(const struct transport *transport, struct request *request)
{
    return post(transport, request, true);
}

static wefft_status receive(const struct transport *transport, struct request *request)
{
    return post(transport, request, false);
}

const struct backend backend_messages = {send, receive, NULL};
