#include "exchange/peer_buffers.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

void peer_buffer_drop(const struct transport *transport, struct peer_buffer *buffer)
{
    struct runtime *runtime = transport->device->runtime;
    for (int slot = 0; slot < MAX_DIRECT; slot++)
        if (buffer->peer[slot]) QUIETLY(runtime->release(runtime, buffer->peer[slot]));
    if (transport->exports && buffer->own) QUIETLY(runtime->release(runtime, buffer->own));
    device_drain(transport->device);
    for (int slot = 0; slot < MAX_DIRECT; slot++) {
        runtime_drop_memory(runtime, &buffer->peer[slot]);
        if (buffer->mapped[slot]) runtime_drop_memory(transport->cuda, &buffer->mapped[slot]);
    }
    runtime_drop_memory(runtime, &buffer->own);
}

/* Memory stays acquired until it is dropped. NVIDIA's OpenCL leaks 32 bytes in each acquisition and
 * in each release, so an execution must make neither. Drops the memory if it fails. */
static wefft_status acquire(struct runtime *runtime, struct memory **memory)
{
    const wefft_status status = *memory ? runtime->acquire(runtime, *memory) : WEFFT_OK;
    if (status != WEFFT_OK) runtime_drop_memory(runtime, memory);
    return status;
}

/* Under OpenCL, CUDA maps the memory that MPI and copy engines reach by its address. */
static wefft_status map(const struct transport *transport, int neighbour,
                        const struct memory_export *exported, struct peer_buffer *buffer)
{
    struct runtime *cuda = transport->cuda;
    return cuda ? cuda->import(cuda, exported, &buffer->mapped[neighbour % MAX_DIRECT]) : WEFFT_OK;
}

/* Makes the memory of a direct peer reachable, as its method needs. */
static wefft_status import(const struct transport *transport, int neighbour,
                           const struct memory_export *exported, struct peer_buffer *buffer)
{
    struct runtime *runtime = transport->device->runtime;
    if (transport_takes(transport, neighbour, METHOD_COPIES))
        return map(transport, neighbour, exported, buffer);
    return runtime->import(runtime, exported, &buffer->peer[neighbour % MAX_DIRECT]);
}

/* Collective over the node. A descriptor travels beside the rest of its export, over a socket. */
static wefft_status pass_on(struct transport *transport, int distance,
                            const struct memory_export *own, struct peer_buffer *buffer)
{
    const struct communicator *node = &transport->node;
    const int to = (node->rank + distance) % node->size;
    const int from = (node->rank + node->size - distance) % node->size;
    const int ours = transport_is_direct_peer(transport, to) ? own->descriptor : -1;
    struct memory_export theirs = {0};
    TRY_MPI(MPI_Sendrecv(own, sizeof *own, MPI_BYTE, to, 0, &theirs, sizeof theirs, MPI_BYTE, from,
                         0, node->comm, MPI_STATUS_IGNORE));
    const bool has_descriptor = theirs.descriptor >= 0;
    const bool shifted =
        descriptors_shift(node, &transport->sockets, distance, ours, &theirs.descriptor);
    const bool arrived = theirs.bytes > 0 && has_descriptor == (theirs.descriptor >= 0);
    wefft_status status = WEFFT_OK;
    if (arrived && transport_is_direct_peer(transport, from))
        status = import(transport, from, &theirs, buffer);
    if (theirs.descriptor >= 0) close(theirs.descriptor);
    if (shifted || (ours < 0 && !has_descriptor)) return status;
    return FAIL(WEFFT_NO_MEMORY, "a descriptor cannot be passed on");
}

/* Collective over the node. A rank that has failed frees its memory next, and its handle must not
 * be opened after that: hence the barrier. */
static wefft_status hand_round(struct transport *transport, const struct memory_export *own,
                               struct peer_buffer *buffer)
{
    wefft_status status = WEFFT_OK;
    for (int distance = 1; distance < transport->node.size; distance++)
        ALSO(status, pass_on(transport, distance, own, buffer));
    TRY_MPI(MPI_Barrier(transport->node.comm));
    return status;
}

wefft_status peer_buffer_share(struct transport *transport, int64_t bytes,
                               struct peer_buffer *buffer)
{
    struct runtime *runtime = transport->device->runtime;
    struct memory_export own = {.descriptor = -1};
    wefft_status status = WEFFT_OK;
    if (transport->exports && bytes > 0) {
        buffer->own = runtime->create_shared(runtime, bytes, &own);
        status = buffer->own ? map(transport, transport->node.rank, &own, buffer)
                             : FAIL(WEFFT_NO_MEMORY, "the allocation has failed");
    }
    if (transport->node_shares) ALSO(status, hand_round(transport, &own, buffer));
    if (own.descriptor >= 0) close(own.descriptor);
    ALSO(status, acquire(runtime, &buffer->own));
    for (int slot = 0; slot < MAX_DIRECT; slot++)
        ALSO(status, acquire(runtime, &buffer->peer[slot]));
    return status;
}

static char *own_address(const struct transport *transport, const struct peer_buffer *buffer)
{
    struct runtime *runtime = transport->device->runtime;
    if (transport->cuda) return (char *)buffer->mapped[transport->node.rank % MAX_DIRECT];
    if (runtime->info.memory_is_address) return (char *)buffer->own;
    return runtime->address(runtime, buffer->own);
}

static wefft_status make_buffer(struct transport *transport, int64_t bytes,
                                struct peer_buffer *buffer)
{
    const char *name = transport->device->runtime->info.name;
    const wefft_status status = peer_buffer_share(transport, bytes, buffer);
    if (status != WEFFT_OK)
        return FAIL(status, "%s has no room for %s that other ranks can reach: %s", name,
                    text_of_size(bytes).text, error_text());
    if (!transport->exports && bytes > 0)
        TRY(device_allocate(transport->device, bytes, &buffer->own));
    if ((transport->rank_context.by_address || transport->copies) && buffer->own) {
        buffer->address = own_address(transport, buffer);
        if (!buffer->address && transport_uses(transport, METHOD_POINTERS))
            return FAIL(WEFFT_DEVICE_ERROR, "%s does not tell where a buffer lies", name);
    }
    return APPEND(transport->buffers, *buffer);
}

wefft_status peer_buffer_create(struct transport *transport, int64_t bytes,
                                struct peer_buffer *buffer)
{
    *buffer = (struct peer_buffer){.number = ++transport->buffers_made};
    wefft_status status = make_buffer(transport, bytes, buffer);
    if (status != WEFFT_OK)
        peer_buffer_drop(transport, buffer);
    else if (transport->exports && buffer->own)
        status = device_prove_buffer(transport->device, buffer->own, bytes);
    status = communicator_agree(&transport->all, status);
    if (status == WEFFT_OK) return WEFFT_OK;
    peer_buffer_destroy(transport, buffer->number);
    *buffer = (struct peer_buffer){0};
    return status;
}

struct peer_buffer *peer_buffer_numbered(const struct transport *transport, int64_t number)
{
    EACH (struct peer_buffer, buffer, transport->buffers)
        if (buffer->number == number) return buffer;
    return NULL;
}

const struct peer_buffer *peer_buffer_find(const struct transport *transport,
                                           const struct memory *memory)
{
    EACH (const struct peer_buffer, buffer, transport->buffers)
        if (memory && buffer->own == memory) return buffer;
    return NULL;
}

/* An OpenCL driver may keep a caller's buffer elsewhere until a command needs it. */
char *peer_buffer_address(const struct transport *transport, struct place place)
{
    struct runtime *runtime = transport->device->runtime;
    const struct peer_buffer *own = peer_buffer_find(transport, place.memory);
    char *start = own ? own->address : NULL;
    if (!own && place.memory && runtime->info.memory_is_address)
        start = runtime->address(runtime, place.memory);
    return start ? start + place.offset : NULL;
}

void peer_buffer_destroy(struct transport *transport, int64_t number)
{
    struct peer_buffer *buffer = peer_buffer_numbered(transport, number);
    if (!buffer) return;
    peer_buffer_drop(transport, buffer);
    *buffer = *LAST(transport->buffers);
    transport->buffers.count--;
}

void peer_buffer_abandon(struct transport *transport, int64_t number)
{
    struct peer_buffer *buffer = peer_buffer_numbered(transport, number);
    if (!buffer) return;
    if (transport->cuda)
        buffer->mapped[transport->node.rank % MAX_DIRECT] = NULL; /* the mapping keeps the memory */
    else if (buffer->address)
        buffer->own = NULL;
    peer_buffer_destroy(transport, number);
}

void peer_buffers_close(struct transport *transport)
{
    while (transport->buffers.count > 0)
        peer_buffer_destroy(transport, transport->buffers.at->number);
    free(transport->buffers.at);
}
