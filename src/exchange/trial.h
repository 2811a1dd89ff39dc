/* Test messages, which travel just as the pieces of an exchange would. */
#ifndef WEFFT_EXCHANGE_TRIAL_H
#define WEFFT_EXCHANGE_TRIAL_H

#include "exchange/transport.h"

enum { NOBODY = -1 };

struct trial {
    struct transport *transport;
    const struct network *network; /* the transport's ordinary one, unless the caller changes it */
    struct communicator communicator; /* its own, so that no stray message meets an exchange */
    struct peer_buffer buffer;
    bool has_strays; /* MPI has failed, and may still hold some of the messages */
};

/* Collective. For messages of up to `bytes`, on the methods that the links have now. A rank that
 * takes no part passes 0. Close the trial even if this fails. */
wefft_status trial_open(struct transport *transport, int64_t bytes, struct trial *trial);
void trial_close(struct trial *trial);

/* Collective. Receives `bytes` at the start of the buffer, and sends the `bytes` that follow them.
 * Either peer may be NOBODY. `seconds` is this rank's time.
 *
 * A message that fails or does not arrive gives WEFFT_UNSUPPORTED on all ranks. So WEFFT_MPI_ERROR
 * means that the ranks could not even agree. */
wefft_status trial_shift(struct trial *trial, int to, int from, int64_t bytes, double *seconds);

#endif
