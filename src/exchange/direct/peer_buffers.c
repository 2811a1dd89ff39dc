#include "exchange/direct/peer_buffers.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

void peer_buffer_drop(const struct fabric *fabric, struct peer_buffer *buffer)
{
    runtime_drop_memory(fabric->device->runtime, &buffer->own);
    for (int slot = 0; slot < MAX_DIRECT; slot++)
        runtime_drop_memory(fabric->device->runtime, &buffer->peer[slot]);
}

bool peer_buffer_share(struct fabric *fabric, int64_t bytes, struct peer_buffer *buffer)
{
    struct runtime *runtime = fabric->device->runtime;
    const struct team *node = &fabric->node;
    const bool wanted = fabric->shares_memory && bytes > 0;
    const int own = wanted ? runtime->create_shared(runtime, &bytes) : -1;
    if (own >= 0) buffer->own = runtime->import(runtime, own, bytes);
    bool sound = fabric_announce(fabric, (struct notice){.value = bytes}) == WEFFT_OK &&
                 (!wanted || buffer->own);

    for (int distance = 1; distance < node->size; distance++) {
        const int to = (node->rank + distance) % node->size;
        const int from = (node->rank + node->size - distance) % node->size;
        int theirs = -1;
        sound &= descriptors_shift(node, &fabric->sockets, distance,
                                   fabric_is_direct_peer(fabric, to) ? own : -1, &theirs);
        if (theirs < 0) continue;
        struct memory **memory = &buffer->peer[from % MAX_DIRECT];
        if (fabric->shares_memory)
            *memory = runtime->import(runtime, theirs, fabric->notices[from].value);
        sound &= *memory != NULL;
        close(theirs);
    }
    if (own >= 0) close(own);
    return sound;
}

static wefft_status make_buffer(struct fabric *fabric, int64_t bytes, struct peer_buffer *buffer)
{
    if (fabric->node_has_direct && !peer_buffer_share(fabric, bytes, buffer))
        return FAIL(WEFFT_NO_MEMORY, "%s has no room for %s that its direct peers can reach",
                    fabric->device->runtime->info.name, text_of_size(bytes).text);
    if (!fabric->shares_memory && bytes > 0)
        TRY(device_allocate(fabric->device, bytes, &buffer->own));
    return APPEND(fabric->buffers, *buffer);
}

wefft_status peer_buffer_create(struct fabric *fabric, int64_t bytes, struct peer_buffer *buffer)
{
    struct runtime *runtime = fabric->device->runtime;
    *buffer = (struct peer_buffer){.number = ++fabric->buffers_made};
    wefft_status status = make_buffer(fabric, bytes, buffer);
    if (status == WEFFT_OK)
        status = fabric->shares_memory && buffer->own ? runtime->acquire(runtime, buffer->own)
                                                      : WEFFT_OK;
    else
        peer_buffer_drop(fabric, buffer);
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

void peer_buffer_destroy(struct fabric *fabric, int64_t number)
{
    struct peer_buffer *buffer = peer_buffer_numbered(fabric, number);
    if (!buffer) return;
    struct runtime *runtime = fabric->device->runtime;
    if (fabric->shares_memory && buffer->own) QUIETLY(runtime->release(runtime, buffer->own));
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
