/* A barrier among the queues of direct peers, for which no host waits.
 *
 * Each rank sets a flag for each peer, waits for the peers' flags, and clears those. A graph fixes
 * the values, so counting up would not do. A peer may reach the next barrier before its flag has
 * been cleared, so two barriers in a row use different sets of flags.
 *
 * The flags lie in the node's shared host memory. There a rank can release its peers even if its
 * GPU has died. */
#ifndef WEFFT_EXCHANGE_DIRECT_FLAGS_H
#define WEFFT_EXCHANGE_DIRECT_FLAGS_H

#include "exchange/transport.h"

/* Collective. Makes the transport's `flags` if its node needs any, and proves them. Close them even
 * if this fails. */
wefft_status flags_open(struct transport *transport);
void flags_close(struct transport *transport);

/* `number` counts the transport's barriers. In a graph it counts those of the execution, from 0,
 * and there must be at least two. */
wefft_status flags_enqueue_barrier(const struct transport *transport, bool captured, size_t number);

/* From now on, no peer waits for this rank. Any thread may call this. */
void flags_release(const struct transport *transport);

/* Undoes that, while all queues of the node are empty. */
void flags_reset(struct transport *transport);

#endif
