/* Moving the pieces that no pass stores into a peer, with no wait on the host. Copies and NCCL's
 * rounds go to queues of their own, which events tie to the main one. Only the main queue waits for
 * flags, and all ranks enqueue in the same order. So nothing deadlocks even if the driver runs
 * several queues as one. */
#ifndef WEFFT_EXCHANGE_ENQUEUE_H
#define WEFFT_EXCHANGE_ENQUEUE_H

#include "exchange/pipeline.h"

/* Enqueues all chunks of the latest start. `peers` are the places of direct_find. */
wefft_status enqueue_transfers(struct pipeline *pipeline, const struct place peers[MAX_DIRECT]);

/* Makes the main queue wait for this rank's transfers of the oldest start that is under way. The
 * chunks that direct peers push are certain only after a barrier. */
void enqueue_join(struct pipeline *pipeline);

#endif
