/* The direct route, where a pass stores into the buffers of other ranks. */
#ifndef WEFFT_EXCHANGE_DIRECT_DIRECT_H
#define WEFFT_EXCHANGE_DIRECT_DIRECT_H

#include "exchange/transport.h"

/* The direct peers' side of one exchange. */
struct receive_buffers {
    bool stores; /* some ranks of the node store into each other's buffers in this exchange */
    bool idle;   /* no rank has used its buffer since they last met */

    bool known; /* the peers want their pieces in the same places in every execution: */
    struct place at[MAX_DIRECT];
};

/* Collective over the node. Each rank passes its own receive buffer, or a place with no memory if
 * only an execution can tell; and whether that buffer is idle. */
wefft_status direct_survey(struct transport *transport, bool overlaps, struct place receive_buffer,
                           bool idle, struct receive_buffers *receive_buffers);

/* Collective over the node, unless they are `known`. Finds the places where this rank and its
 * direct peers want their pieces. */
wefft_status direct_find(struct transport *transport, struct place receive_buffer,
                         const struct receive_buffers *receive_buffers,
                         struct place peers[MAX_DIRECT]);

/* For an exchange that `stores`, and that the hosts put in order. Both are collective over the
 * node, whatever `status` holds, to which they add their own failures. The first finds `peers`,
 * and unless the buffers are idle, waits until each rank has reached its event `vacated`. The
 * second waits until no rank has stores under way, even after a failure. */
void direct_begin(struct transport *transport, struct place receive_buffer, struct event *vacated,
                  const struct receive_buffers *receive_buffers, struct place peers[MAX_DIRECT],
                  wefft_status *status);
void direct_end(const struct transport *transport, wefft_status *status);

#endif
