/* METHOD_COPIES in an execution that only enqueues work. There the sender's copy engine pushes each
 * chunk to its `target`: an offset from the place where the receiver wants the exchange. */
#ifndef WEFFT_EXCHANGE_DIRECT_PUSHES_H
#define WEFFT_EXCHANGE_DIRECT_PUSHES_H

#include "exchange/transport.h"

/* Collective. Each incoming chunk has its target; this gives the outgoing chunks
 * theirs. */
wefft_status pushes_learn_targets(const struct transport *transport, struct traffic *traffic);

#endif
