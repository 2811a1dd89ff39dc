/* Sending and receiving one round of chunks through NCCL. */
#ifndef WEFFT_EXCHANGE_NCCL_ROUND_H
#define WEFFT_EXCHANGE_NCCL_ROUND_H

#include "exchange/pipeline.h"

/* Adds a segment of LANE_NCCL to the transport's `nccl_queue`. The first one with a peer waits for
 * that rank, to connect. A failure revokes the transport, and after that this does nothing. */
void nccl_enqueue_round(const struct pipeline *pipeline, const struct segment *segment);

#endif
