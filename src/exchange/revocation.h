/* What happens to queues that wait for other ranks, by flags or through NCCL, if one rank fails.
 *
 * That rank revokes its transport: it releases its flags, aborts NCCL, and tells the others, who
 * then abort NCCL too. All queues run empty, with wrong data. The next collective call reports the
 * failure on all ranks, and restores the transport if the devices still work.
 *
 * A GPU can die while its host is outside wefft. So a watchdog thread looks at the GPU and at NCCL,
 * and revokes the transport for it. That thread never calls MPI. */
#ifndef WEFFT_EXCHANGE_REVOCATION_H
#define WEFFT_EXCHANGE_REVOCATION_H

#include <pthread.h>
#include <stdatomic.h>

#include "exchange/transport.h"
#include "runtime/cuda/nccl.h"

/* An error of NCCL's may be no more than the trace of another rank's failure. */
enum blame { BLAME_NONE, BLAME_THIS_RANK, BLAME_NCCL };

struct revocation {
    pthread_mutex_t lock; /* guards the fields of this paragraph */
    struct nccl *nccl;    /* NULL if there is none, or it has been aborted */
    atomic_bool revoked;
    enum blame blame; /* until the failure has been reported */
    wefft_status status;
    char text[512];
    bool closing;

    struct communicator all;
    bool told;     /* the other ranks, by a message each */
    int heard;     /* so many such messages */
    bool captured; /* a graph holds messages of `nccl` */

    bool watching;
    pthread_t watchdog;
    pthread_cond_t closes;
};

/* The first makes the transport's `revocation`, and the second frees it. */
wefft_status revocation_open(struct transport *transport);
void revocation_close(struct transport *transport);

/* Starts the watchdog, and ends it if it runs. */
wefft_status revocation_watch(struct transport *transport);
void revocation_stop_watching(struct transport *transport);

/* Revokes the transport for a failure of this rank's, whose message the thread has. Does nothing if
 * no queue can wait for another rank. */
void revocation_raise(const struct transport *transport, wefft_status status);

/* For loops that wait for NCCL: revokes the transport if that or another rank has failed. Returns
 * whether NCCL is still busy with the last call. */
bool revocation_poll(const struct transport *transport);

/* Comes ahead of any call that blocks until the queue is empty, as such a call would not hear of
 * another rank's failure. */
void revocation_await_queue(const struct transport *transport);

/* That, and the runtime's `finish`. If the device has failed, it revokes the transport. */
wefft_status revocation_finish(const struct transport *transport);

/* Collective. As communicator_agree, but a revocation counts as a failure, and is then undone. */
wefft_status revocation_agree(const struct transport *transport, wefft_status status);

#endif
