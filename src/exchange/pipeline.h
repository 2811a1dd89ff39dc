/* Moving the pieces of an exchange that no pass stores into a peer, with passes, transfers and
 * messages of different segments under way at once. */
#ifndef WEFFT_EXCHANGE_PIPELINE_H
#define WEFFT_EXCHANGE_PIPELINE_H

#include "exchange/transport.h"

/* Makes the transport's `requests`. */
wefft_status pipeline_open(struct transport *transport);

struct exchange_state {
    const struct traffic *traffic;
    struct place send_buffer, receive_buffer;
    char *send_address, *receive_address; /* if messages go by address */

    /* Event k follows k passes of the step. From the first on, the receive buffer may be written.
     */
    struct event *const *events;

    /* For a trial: the clock's time at which to give up, as it then also does when MPI fails. */
    double deadline; /* or 0 */
};

/* Returns when every chunk has left or landed. Once `status` holds a failure, the device is left
 * alone but the messages go on, so that no other rank waits in vain. */
void pipeline_run(const struct transport *transport, const struct exchange_state *state,
                  wefft_status *status);

#endif
