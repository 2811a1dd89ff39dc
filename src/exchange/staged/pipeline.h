/* Moving the staged pieces of an exchange, with passes, downloads, messages and uploads of
 * different chunks under way at once. */
#ifndef WEFFT_EXCHANGE_STAGED_PIPELINE_H
#define WEFFT_EXCHANGE_STAGED_PIPELINE_H

#include "exchange/fabric.h"
#include "plan/schedule.h"

/* A stretch of a send or of a receive. */
struct chunk {
    int64_t round; /* its place among the chunks of its piece */
    int distance;  /* from the sender up to the receiver, round the ring of ranks */
    int peer, bytes;
    size_t piece; /* which send or receive */
};

/* A step's chunks, in the order in which they travel. */
struct chunk_order {
    LIST(struct chunk) out;
    LIST(struct chunk) in;
};

/* Free the order even if this fails. */
wefft_status pipeline_prepare(const struct team *team, const struct transport *transport,
                              struct chunk_order *order);
void pipeline_free(struct chunk_order *order);

struct staged_exchange {
    const struct transport *transport;
    const struct chunk_order *order;
    struct place outbox, landing;
    struct event *const *passed; /* one for each pass of the step */
    struct event *vacated;       /* from then on the landing may be written */
};

/* Returns when every chunk has left or landed. Once `status` holds a failure, the device is left
 * alone but the messages go on, so that no other rank waits in vain. */
void pipeline_run(const struct fabric *fabric, const struct staged_exchange *exchange,
                  wefft_status *status);

#endif
