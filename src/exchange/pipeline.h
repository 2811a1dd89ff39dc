/* Moving the pieces of an exchange that no pass stores into a peer, with passes, transfers and
 * messages of different batches under way at once. */
#ifndef WEFFT_EXCHANGE_PIPELINE_H
#define WEFFT_EXCHANGE_PIPELINE_H

#include "exchange/fabric.h"

/* Makes the fabric's `flights`. */
wefft_status pipeline_open(struct fabric *fabric);

struct shipment {
    const struct traffic *traffic;
    struct place outbox, landing;
    char *outbox_address, *landing_address; /* if messages go by address */

    /* Event k follows k passes of the step. From the first on, the landing may be written. */
    struct event *const *events;

    /* For a trial: the clock's time at which to give up, as it then also does when MPI fails. */
    double deadline; /* or 0 */
};

/* Returns when every chunk has left or landed. Once `status` holds a failure, the device is left
 * alone but the messages go on, so that no other rank waits in vain. */
void pipeline_run(const struct fabric *fabric, const struct shipment *shipment,
                  wefft_status *status);

#endif
