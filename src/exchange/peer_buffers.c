#include "exchange/peer_buffers.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

void peer_buffer_drop(const struct fabric *fabric, struct peer_buffer *buffer)
{
    runtime_drop_memory(fabric->device->runtime, &buffer->own);
    for (int slot = 0; slot < MAX_DIRECT; slot++) {
        runtime_drop_memory(fabric->device->runtime, &buffer->peer[slot]);
        if (buffer->mapped[slot]) runtime_drop_memory(fabric->cuda, &buffer->mapped[slot]);
    }
}

/* Makes the memory of a rank of the node, which may be this one, reachable as its way needs. */
static bool import(const struct fabric *fabric, int neighbour, int descriptor, int64_t bytes,
                   struct peer_buffer *buffer)
{
    struct runtime *runtime = fabric->device->runtime, *cuda = fabric->cuda;
    const int slot = neighbour % MAX_DIRECT;
    const bool own = neighbour == fabric->node.rank,
               copies = fabric_takes(fabric, neighbour, WAY_COPIES);
    struct memory **memory = own ? &buffer->own : &buffer->peer[slot];
    if (!copies && !(*memory = runtime->import(runtime, descriptor, bytes))) return false;
    if (!cuda || !(own || copies)) return true;
    buffer->mapped[slot] = cuda->import(cuda, descriptor, bytes);
    return buffer->mapped[slot] != NULL;
}

/* Collective over the node. */
static bool hand_round(struct fabric *fabric, int own, int64_t bytes, struct peer_buffer *buffer)
{
    const struct team *node = &fabric->node;
    bool sound = fabric_announce(fabric, (struct notice){.value = bytes}) == WEFFT_OK;
    for (int distance = 1; distance < node->size; distance++) {
        const int to = (node->rank + distance) % node->size;
        const int from = (node->rank + node->size - distance) % node->size;
        int theirs = -1;
        sound &= descriptors_shift(node, &fabric->sockets, distance,
                                   fabric_is_direct_peer(fabric, to) ? own : -1, &theirs);
        if (theirs < 0) continue;
        sound &= import(fabric, from, theirs, fabric->notices[from].value, buffer);
        close(theirs);
    }
    return sound;
}

bool peer_buffer_share(struct fabric *fabric, int64_t bytes, struct peer_buffer *buffer)
{
    struct runtime *runtime = fabric->device->runtime;
    const bool wanted = fabric->exports && bytes > 0;
    const int own = wanted ? runtime->create_shared(runtime, &bytes) : -1;
    bool sound = !wanted || (own >= 0 && import(fabric, fabric->node.rank, own, bytes, buffer));
    if (fabric->node_shares) sound &= hand_round(fabric, own, bytes, buffer);
    if (own >= 0) close(own);
    return sound;
}

static char *own_address(const struct fabric *fabric, const struct peer_buffer *buffer)
{
    struct runtime *runtime = fabric->device->runtime;
    if (fabric->cuda) return (char *)buffer->mapped[fabric->node.rank % MAX_DIRECT];
    if (runtime->info.kind == WEFFT_CUDA) return (char *)buffer->own;
    return runtime->address(runtime, buffer->own);
}

static wefft_status make_buffer(struct fabric *fabric, int64_t bytes, struct peer_buffer *buffer)
{
    const char *name = fabric->device->runtime->info.name;
    if (!peer_buffer_share(fabric, bytes, buffer))
        return FAIL(WEFFT_NO_MEMORY, "%s has no room for %s that other ranks can reach", name,
                    text_of_size(bytes).text);
    if (!fabric->exports && bytes > 0) TRY(device_allocate(fabric->device, bytes, &buffer->own));
    if (fabric->site.by_address && buffer->own) {
        buffer->address = own_address(fabric, buffer);
        if (!buffer->address && fabric_uses(fabric, WAY_POINTERS))
            return FAIL(WEFFT_DEVICE_ERROR, "%s does not tell where a buffer lies", name);
    }
    return APPEND(fabric->buffers, *buffer);
}

wefft_status peer_buffer_create(struct fabric *fabric, int64_t bytes, struct peer_buffer *buffer)
{
    struct runtime *runtime = fabric->device->runtime;
    *buffer = (struct peer_buffer){.number = ++fabric->buffers_made};
    wefft_status status = make_buffer(fabric, bytes, buffer);
    if (status != WEFFT_OK) {
        peer_buffer_drop(fabric, buffer);
    } else if (fabric->exports && buffer->own) {
        status = runtime->acquire(runtime, buffer->own);
        THEN(status, device_prove_buffer(fabric->device, buffer->own, bytes));
    }
    status = team_agree(&fabric->all, status);
    if (status == WEFFT_OK) return WEFFT_OK;
    peer_buffer_destroy(fabric, buffer->number); /* what has been acquired must be released first */
    *buffer = (struct peer_buffer){0};
    return status;
}

struct peer_buffer *peer_buffer_numbered(const struct fabric *fabric, int64_t number)
{
    EACH (struct peer_buffer, buffer, fabric->buffers)
        if (buffer->number == number) return buffer;
    return NULL;
}

const struct peer_buffer *peer_buffer_find(const struct fabric *fabric, const struct memory *memory)
{
    EACH (const struct peer_buffer, buffer, fabric->buffers)
        if (memory && buffer->own == memory) return buffer;
    return NULL;
}

/* An OpenCL driver may keep a caller's buffer elsewhere until a command needs it. */
char *peer_buffer_address(const struct fabric *fabric, struct place place)
{
    struct runtime *runtime = fabric->device->runtime;
    const struct peer_buffer *own = peer_buffer_find(fabric, place.memory);
    char *start = own ? own->address : NULL;
    if (!own && place.memory && runtime->info.kind == WEFFT_CUDA)
        start = runtime->address(runtime, place.memory);
    return start ? start + place.offset : NULL;
}

void peer_buffer_destroy(struct fabric *fabric, int64_t number)
{
    struct peer_buffer *buffer = peer_buffer_numbered(fabric, number);
    if (!buffer) return;
    struct runtime *runtime = fabric->device->runtime;
    if (fabric->exports && buffer->own) QUIETLY(runtime->release(runtime, buffer->own));
    device_drain(fabric->device);
    peer_buffer_drop(fabric, buffer);
    *buffer = *LAST(fabric->buffers);
    fabric->buffers.count--;
}

void peer_buffers_close(struct fabric *fabric)
{
    while (fabric->buffers.count > 0)
        peer_buffer_destroy(fabric, fabric->buffers.at->number);
    free(fabric->buffers.at);
}
