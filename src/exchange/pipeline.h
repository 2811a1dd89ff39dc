/* Moving the staged pieces of an exchange, with passes, downloads, messages and uploads of
 * different chunks under way at once. */
#ifndef WEFFT_EXCHANGE_PIPELINE_H
#define WEFFT_EXCHANGE_PIPELINE_H

#include "device/launch.h"
#include "exchange/fabric.h"

/* A stretch of a send or of a receive. */
struct chunk {
    int64_t round; /* its place among the chunks of its piece */
    int distance;  /* from the sender up to the receiver, round the ring of ranks */
    int peer, bytes;
    size_t piece; /* which send or receive */
};

/* A step's chunks, in the order in which they travel. */
struct itinerary {
    LIST(struct chunk) out;
    LIST(struct chunk) in;
};

/* Free the itinerary even if this fails. */
wefft_status pipeline_prepare(const struct team *team, const struct step *step,
                              struct itinerary *itinerary);
void pipeline_free(struct itinerary *itinerary);

struct shipment {
    const struct step *step;
    const struct itinerary *itinerary;
    struct place outbox, landing;
    const cl_event *passed; /* one for each pass of the step */
    cl_event vacated;       /* from then on the landing may be written */
};

/* Returns when every chunk has left or landed. Once `status` holds a failure, the device is left
 * alone but the messages go on, so that no other rank waits in vain. */
void pipeline_run(const struct fabric *fabric, const struct shipment *shipment,
                  wefft_status *status);

#endif
