#include "exchange/revocation.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/thread.h"
#include "exchange/direct/flags.h"
#include "exchange/exclusion.h"
#include "exchange/nccl/connect.h"

wefft_status revocation_create(struct transport *transport)
{
    transport->revocation = malloc(sizeof *transport->revocation);
    if (!transport->revocation) return OUT_OF_HOST_MEMORY();
    *transport->revocation = (struct revocation){PTHREAD_MUTEX_INITIALIZER, .epoch = 1,
                                                 .wakes = PTHREAD_COND_INITIALIZER};
    return WEFFT_OK;
}

/* ---- On any thread, under the lock ---- */

static void revoke_here(const struct transport *transport, enum blame blame, wefft_status status)
{
    struct revocation *revocation = transport->revocation;
    if (revocation->revoked) return;
    revocation->blame = blame;
    revocation->status = status;
    snprintf(revocation->text, sizeof revocation->text, "%.500s", error_text());
    revocation->revoked = true;
    flags_release(transport);
    nccl_abort(revocation->nccl);
    revocation->nccl = NULL;
    pthread_cond_signal(&revocation->wakes);
}

/* Returns whether NCCL is busy. */
static bool poll_nccl(const struct transport *transport)
{
    bool ready = true;
    struct nccl *nccl = transport->revocation->nccl;
    const wefft_status status = nccl ? nccl_poll(nccl, &ready) : WEFFT_OK;
    if (status != WEFFT_OK) revoke_here(transport, BLAME_NCCL, status);
    return status == WEFFT_OK && !ready;
}

/* ---- The same, taking the lock ---- */

static void lock_and_revoke(const struct transport *transport, enum blame blame,
                            wefft_status status)
{
    pthread_mutex_lock(&transport->revocation->lock);
    revoke_here(transport, blame, status);
    pthread_mutex_unlock(&transport->revocation->lock);
}

void revocation_raise(const struct transport *transport, wefft_status status)
{
    if (transport->revocation->watching) lock_and_revoke(transport, BLAME_THIS_RANK, status);
}

void revocation_hear(void *transport, uint64_t epoch)
{
    struct revocation *revocation = ((struct transport *)transport)->revocation;
    pthread_mutex_lock(&revocation->lock);
    if (epoch == revocation->epoch) revoke_here(transport, BLAME_NONE, WEFFT_OK);
    pthread_mutex_unlock(&revocation->lock);
}

bool revocation_poll_nccl(const struct transport *transport)
{
    pthread_mutex_lock(&transport->revocation->lock);
    const bool busy = poll_nccl(transport);
    pthread_mutex_unlock(&transport->revocation->lock);
    return busy;
}

/* ---- The watchdog ---- */

/* These calls may take long, so they go without the lock. */
static void patrol(const struct transport *transport, uint64_t alert)
{
    struct runtime *cuda = transport_cuda(transport);
    if (alert && transport->revocation->alerts) alerts_send(transport->revocation->alerts, alert);
    const wefft_status status = cuda->check_alive(cuda);
    if (status != WEFFT_OK) lock_and_revoke(transport, BLAME_THIS_RANK, status);
}

static void *watch(void *argument)
{
    enum { SECOND = 1000000000, INTERVAL = SECOND / 10 };
    const struct transport *transport = argument;
    struct revocation *revocation = transport->revocation;
    for (bool closing = false; !closing;) {
        struct timespec next;
        clock_gettime(CLOCK_MONOTONIC, &next);
        next.tv_sec += (next.tv_nsec + INTERVAL) / SECOND;
        next.tv_nsec = (next.tv_nsec + INTERVAL) % SECOND;
        pthread_mutex_lock(&revocation->lock);
        if (!revocation->closing)
            pthread_cond_clockwait(&revocation->wakes, &revocation->lock, CLOCK_MONOTONIC, &next);
        poll_nccl(transport);
        closing = revocation->closing;
        const uint64_t alert = revocation->blame != BLAME_NONE ? revocation->epoch : 0;
        pthread_mutex_unlock(&revocation->lock);
        if (!closing) patrol(transport, alert);
    }
    return NULL;
}

wefft_status revocation_watch(struct transport *transport)
{
    struct revocation *revocation = transport->revocation;
    revocation->closing = false;
    TRY(thread_start(&revocation->watchdog, watch, transport));
    revocation->watching = true;
    exclusion_count(1);
    return WEFFT_OK;
}

/* The GPU may have died since the last patrol, while others still wait for it. */
void revocation_stop_watching(struct transport *transport)
{
    struct revocation *revocation = transport->revocation;
    if (!revocation || !revocation->watching) return;
    pthread_mutex_lock(&revocation->lock);
    revocation->closing = true;
    pthread_cond_signal(&revocation->wakes);
    pthread_mutex_unlock(&revocation->lock);
    pthread_join(revocation->watchdog, NULL);
    revocation->watching = false;
    exclusion_count(-1);
    QUIETLY(patrol(transport, 0));
    if (revocation->blame != BLAME_NONE) QUIETLY(patrol(transport, revocation->epoch));
}

/* ---- Collective ---- */

static wefft_status drain(struct runtime *runtime, struct queue *queue)
{
    struct event *end = NULL;
    if (!queue) return WEFFT_OK;
    TRY(runtime->mark(runtime, queue, &end));
    const wefft_status status = runtime->wait(runtime, end);
    runtime->free_event(runtime, end);
    return status;
}

static wefft_status drain_all(const struct transport *transport)
{
    struct runtime *runtime = transport->device->runtime;
    TRY(runtime->finish(runtime));
    TRY(drain(runtime, transport->copies));
    return drain(transport_cuda(transport), transport->nccl_queue);
}

/* If this fails, the transport stays revoked, and the next collective call tries again. */
static wefft_status restore(struct transport *transport)
{
    struct revocation *revocation = transport->revocation;
    struct nccl *nccl = NULL;
    TRY(communicator_agree(&transport->all, drain_all(transport)));
    if (revocation->captured)
        return FAIL(WEFFT_DEVICE_ERROR,
                    "an earlier failure has closed the NCCL communicator that graphs of this "
                    "context use; destroy those graphs and the context, and make new ones");
    if (transport->nccl_queue) TRY(nccl_connect(transport, &nccl));
    pthread_mutex_lock(&revocation->lock);
    flags_reset(transport);
    revocation->nccl = nccl;
    revocation->revoked = false;
    revocation->epoch++;
    pthread_mutex_unlock(&revocation->lock);
    TRY_MPI(MPI_Barrier(transport->all.comm));
    return WEFFT_OK;
}

static wefft_status failure_if(const struct revocation *revocation, bool blamed)
{
    return blamed ? FAIL(revocation->status, "%s", revocation->text) : WEFFT_OK;
}

wefft_status revocation_agree(struct transport *transport, wefft_status status)
{
    struct revocation *revocation = transport->revocation;
    const struct communicator *all = &transport->all;
    if (all->size == 1) return status;
    if (communicator_all(all, status == WEFFT_OK && !revocation->revoked)) return WEFFT_OK;
    if (communicator_all(all, !revocation->revoked)) return communicator_agree(all, status);

    pthread_mutex_lock(&revocation->lock);
    revoke_here(transport, BLAME_NONE, WEFFT_OK);
    const enum blame blame = revocation->blame;
    revocation->blame = BLAME_NONE;
    pthread_mutex_unlock(&revocation->lock);
    wefft_status agreed = communicator_agree(all, failure_if(revocation, blame == BLAME_THIS_RANK));
    THEN(agreed, communicator_agree(all, failure_if(revocation, blame == BLAME_NCCL)));
    THEN(agreed, communicator_agree(all, status));
    ALSO(agreed, restore(transport));
    return agreed;
}
