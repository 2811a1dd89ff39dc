/* The mpi route: messages carry each chunk, between rings or between the buffers themselves. */
#include "base/integer.h"
#include "exchange/backend.h"

/* One message of each chunk is synchronous, so that a slow receiver holds up the sender. */
static wefft_status post_chunk(MPI_Comm comm, const struct chunk *chunk, struct request *request,
                               bool sends)
{
    char *start = request->bytes + (chunk->offset - request->segment->offset);
    const bool receipt = chunk->empty_message;
    if (receipt && sends) {
        MPI_Request *mpi_request = &request->receipts[request->receipt_count++];
        *mpi_request = MPI_REQUEST_NULL;
        TRY(mpi_status(MPI_Issend(NULL, 0, MPI_BYTE, chunk->peer, TAG_CHUNK, comm, mpi_request),
                       "sending a message"));
    } else if (receipt) {
        TRY(mpi_status(MPI_Irecv(NULL, 0, MPI_BYTE, chunk->peer, TAG_CHUNK, comm,
                                 request_add_message(request)),
                       "receiving a message"));
    }
    for (int64_t first = 0; first < chunk->bytes; first += chunk->message_bytes) {
        const int bytes = (int)min64(chunk->message_bytes, chunk->bytes - first);
        MPI_Request *mpi_request = request_add_message(request);
        const int code =
            sends ? (receipt || first > 0 ? MPI_Isend : MPI_Issend)(
                        start + first, bytes, MPI_BYTE, chunk->peer, TAG_CHUNK, comm, mpi_request)
                  : MPI_Irecv(start + first, bytes, MPI_BYTE, chunk->peer, TAG_CHUNK, comm,
                              mpi_request);
        TRY(mpi_status(code, sends ? "sending a message" : "receiving a message"));
    }
    return WEFFT_OK;
}

static wefft_status post(const struct transport *transport, struct request *request, bool sends)
{
    for (size_t i = 0; i < request->segment->count; i++)
        TRY(post_chunk(transport->all.comm, &request->chunks[i], request, sends));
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
