/* Buffers that a rank's direct peers, if it has any, can reach, and so can a GPU-aware MPI. */
#ifndef WEFFT_EXCHANGE_PEER_BUFFERS_H
#define WEFFT_EXCHANGE_PEER_BUFFERS_H

#include "exchange/transport.h"

/* Collective. A rank that asks for 0 bytes gets NULL. */
wefft_status peer_buffer_create(struct transport *transport, int64_t bytes,
                                struct peer_buffer *buffer);

/* Takes the buffer's number, and waits for the queue. */
void peer_buffer_destroy(struct transport *transport, int64_t number);
void peer_buffers_close(struct transport *transport);

/* Destroys a buffer, but never frees the memory at its address, which MPI may still be using. */
void peer_buffer_abandon(struct transport *transport, int64_t number);

/* NULL for a buffer that peer_buffer_create did not make. */
const struct peer_buffer *peer_buffer_find(const struct transport *transport,
                                           const struct memory *memory);
struct peer_buffer *peer_buffer_numbered(const struct transport *transport, int64_t number);

/* Where messages can leave or land in `place`, which may be the caller's; or NULL. */
char *peer_buffer_address(const struct transport *transport, struct place place);

/* Collective over the node. Only creates this rank's memory, imports that of its direct peers,
 * and acquires both; what cannot be had is NULL. Fails if that is this rank's fault. */
wefft_status peer_buffer_share(struct transport *transport, int64_t bytes,
                               struct peer_buffer *buffer);

/* Undoes that, and waits for the queue. */
void peer_buffer_drop(const struct transport *transport, struct peer_buffer *buffer);

#endif
