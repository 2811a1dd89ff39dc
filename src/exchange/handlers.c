#include "exchange/handlers.h"

#include "exchange/nccl/round.h"
#include "exchange/peer_buffers.h"
#include "exchange/revocation.h"

static struct exchange_state *state_of(const struct pipeline *pipeline,
                                       const struct request *request)
{
    return &pipeline->states[request->segment->start];
}

static const struct backend *backend_of(const struct request *request)
{
    static const struct backend *const backends[] = {[METHOD_COPIES] = &backend_copies,
                                                     [METHOD_SHARED] = &backend_shared,
                                                     [METHOD_POINTERS] = &backend_messages,
                                                     [METHOD_STAGED] = &backend_messages};
    return backends[request->chunks->method];
}

static void start_transfer(struct pipeline *pipeline, struct request *request,
                           struct runtime *mover, struct queue *queue, struct transfer transfer)
{
    transfer.offset += request->segment->offset;
    transfer.width = request->segment->bytes;
    transfer.rows = 1;
    request->mover = mover;
    THEN(*pipeline->status, mover->transfer(mover, queue, &transfer, &request->transfer));
    THEN(*pipeline->status, mover->flush(mover, queue));
}

static void download(struct pipeline *pipeline, struct request *request)
{
    const struct transport *transport = pipeline->transport;
    const struct place send_buffer = state_of(pipeline, request)->send_buffer;
    request->notice.offset = request->segment->ring_offset;
    request->bytes = transport->outgoing.bytes + request->segment->ring_offset;
    start_transfer(
        pipeline, request, pipeline_runtime(pipeline), transport->downloads,
        (struct transfer){send_buffer.memory, send_buffer.offset, .host = request->bytes,
                          .after = state_of(pipeline, request)->events[request->segment->passes]});
}

static void point_at_send_buffer(struct pipeline *pipeline, struct request *request)
{
    const struct place send_buffer = state_of(pipeline, request)->send_buffer;
    const struct peer_buffer *buffer = peer_buffer_find(pipeline->transport, send_buffer.memory);
    request->notice =
        (struct notice){buffer ? buffer->number : 0, send_buffer.offset + request->segment->offset};
    request->bytes = state_of(pipeline, request)->send_address + request->segment->offset;
}

static void send(struct pipeline *pipeline, struct request *request)
{
    ALSO(*pipeline->status, backend_of(request)->send(pipeline->transport, request));
}

static void receive(struct pipeline *pipeline, struct request *request)
{
    request->bytes = method_is_staged(request->chunks->method)
                         ? pipeline->transport->incoming.bytes + request->segment->ring_offset
                         : state_of(pipeline, request)->receive_address + request->segment->offset;
    ALSO(*pipeline->status, backend_of(request)->receive(pipeline->transport, request));
}

static void upload(struct pipeline *pipeline, struct request *request)
{
    const struct transport *transport = pipeline->transport;
    const struct backend *backend = backend_of(request);
    const struct place receive_buffer = state_of(pipeline, request)->receive_buffer;
    char *from = backend->find ? backend->find(transport, request) : request->bytes;
    start_transfer(pipeline, request, pipeline_runtime(pipeline), transport->uploads,
                   (struct transfer){receive_buffer.memory, receive_buffer.offset, .host = from,
                                     .up = true, .after = state_of(pipeline, request)->writable});
}

/* To CUDA, a copy from any address is an upload. */
static void pull(struct pipeline *pipeline, struct request *request)
{
    const struct transport *transport = pipeline->transport;
    if (!backend_of(request)->find) return;
    char *from = backend_of(request)->find(transport, request);
    if (!from)
        THEN(*pipeline->status,
             FAIL(WEFFT_INVALID, "rank %d uses a buffer that this rank has destroyed",
                  request->chunks->peer));
    struct runtime *cuda = transport_cuda(transport);
    start_transfer(pipeline, request, cuda, transport->cuda ? cuda->queue : transport->copies,
                   (struct transfer){(struct memory *)state_of(pipeline, request)->receive_address,
                                     .host = from, .up = true});
}

static void acknowledge(struct pipeline *pipeline, struct request *request)
{
    if (backend_of(request)->find)
        ALSO(*pipeline->status, backend_acknowledge(pipeline->transport, request));
}

static void run_round(struct pipeline *pipeline, struct request *request)
{
    const struct transport *transport = pipeline->transport;
    struct runtime *cuda = request->mover = transport_cuda(transport);
    if (*pipeline->status == WEFFT_OK) nccl_enqueue_round(pipeline, request->segment);
    THEN(*pipeline->status, cuda->mark(cuda, transport->nccl_queue, &request->transfer));
    if (*pipeline->status != WEFFT_OK) revocation_raise(transport, *pipeline->status);
}

void handler_await_receipts(struct pipeline *pipeline, struct request *request)
{
    (void)pipeline;
    while (request->receipt_count > 0)
        *request_add_message(request) = request->receipts[--request->receipt_count];
}

#define BY_ADDRESS                                                                       \
    {                                                                                    \
        [LANE_OUT] = {point_at_send_buffer, send, handler_await_receipts}, [LANE_IN] = { \
            receive,                                                                     \
            pull,                                                                        \
            acknowledge                                                                  \
        }                                                                                \
    }

handler *const pipeline_handlers[LANE_KINDS][2][HANDLERS] = {
    [LANE_IN_NODE] = BY_ADDRESS,
    [LANE_OFF_NODE] = BY_ADDRESS,
    [LANE_STAGED] = {[LANE_OUT] = {download, send, handler_await_receipts},
                     [LANE_IN] = {receive, upload, acknowledge}},
    [LANE_NCCL] = {[LANE_OUT] = {run_round}}};
