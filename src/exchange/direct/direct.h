/* The direct route, where a pass stores into the buffers of other ranks.
 *
 * A rank holds its own buffers acquired, and gives one up only for the length of an exchange. */
#ifndef WEFFT_EXCHANGE_DIRECT_DIRECT_H
#define WEFFT_EXCHANGE_DIRECT_DIRECT_H

#include "exchange/transport.h"

/* Both act whatever `status` holds, so that acquisitions and releases stay in pairs. A release also
 * waits: no work on these places may outlive it, even after a failure. */
void direct_acquire(const struct transport *transport, struct memory *memory, wefft_status *status);
void direct_release(const struct transport *transport, const struct place *places, int count,
                    wefft_status *status);

/* The direct peers' side of one exchange. */
struct receive_buffers {
    bool stores; /* some ranks of the node store into each other's buffers in this exchange */

    /* Where the peers want their pieces, if that never changes, and if all are done with those
     * buffers by the time that the exchange is due. */
    bool fixed;
    struct place at[MAX_DIRECT];
};

/* Collective over the node. Each rank passes its own such place, or one with no memory. */
wefft_status direct_fix_receive_buffers(struct transport *transport, bool overlaps,
                                        struct place receive_buffer,
                                        struct receive_buffers *receive_buffers);

/* Both collective over the node, whatever `status` holds, to which they add their own failures.
 * Between them, `peers` are the places where this rank and its direct peers want their pieces. The
 * second is only for an exchange that `stores`. */
void direct_begin(struct transport *transport, struct place receive_buffer,
                  const struct receive_buffers *receive_buffers, struct place peers[MAX_DIRECT],
                  wefft_status *status);
void direct_end(struct transport *transport, const struct place peers[MAX_DIRECT],
                wefft_status *status);

#endif
