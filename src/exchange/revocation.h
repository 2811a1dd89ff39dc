/* What happens to queues that wait for other ranks, by flags or through NCCL, if one rank fails.
 *
 * That rank revokes its transport: it releases its flags, aborts NCCL, and alerts the others, who
 * then abort NCCL too. All queues run empty, with wrong data. The next collective call reports the
 * failure on all ranks, and restores the transport if the devices still work.
 *
 * A GPU can die while its host is outside wefft. So a watchdog thread looks at the GPU and at NCCL,
 * and revokes the transport for it. That thread also sends the alerts, and never calls MPI. */
#ifndef WEFFT_EXCHANGE_REVOCATION_H
#define WEFFT_EXCHANGE_REVOCATION_H

#include <pthread.h>
#include <stdatomic.h>

#include "exchange/nccl/alerts.h"
#include "exchange/transport.h"
#include "runtime/cuda/nccl.h"

/* An error of NCCL's may be no more than the trace of another rank's failure. */
enum blame { BLAME_NONE, BLAME_THIS_RANK, BLAME_NCCL };

struct revocation {
    pthread_mutex_t lock;
    struct nccl *nccl;     /* NULL if there is none, or it has been aborted */
    struct alerts *alerts; /* beside NCCL */
    atomic_bool revoked;
    uint64_t epoch;   /* counts the restorations from 1, so that a late alert is ignored */
    enum blame blame; /* until the failure has been reported */
    wefft_status status;
    char text[512];
    bool captured; /* a graph holds messages of `nccl` */

    bool watching, closing;
    pthread_t watchdog;
    pthread_cond_t wakes;
};

/* Makes the transport's `revocation`, for `free`. */
wefft_status revocation_create(struct transport *transport);

/* Starts the watchdog, and ends it if it runs. It must run while queues can wait for other ranks.
 */
wefft_status revocation_watch(struct transport *transport);
void revocation_stop_watching(struct transport *transport);

/* Revokes the transport for a failure of this rank's, whose message the thread has. Does nothing if
 * no queue can wait for another rank. */
void revocation_raise(const struct transport *transport, wefft_status status);

/* The alert_handler. Its data is the transport. */
void revocation_hear(void *transport, uint64_t epoch);

/* Whether NCCL is still busy with the last call. If it has failed, this revokes the transport. */
bool revocation_poll_nccl(const struct transport *transport);

/* Collective. As communicator_agree, but a revocation counts as a failure, and is then undone. */
wefft_status revocation_agree(struct transport *transport, wefft_status status);

#endif
