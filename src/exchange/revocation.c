#include "exchange/revocation.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/thread.h"
#include "exchange/backend.h"
#include "exchange/direct/flags.h"
#include "exchange/nccl/connect.h"

wefft_status revocation_open(struct transport *transport)
{
    transport->revocation = malloc(sizeof *transport->revocation);
    if (!transport->revocation) return OUT_OF_HOST_MEMORY();
    *transport->revocation = (struct revocation){PTHREAD_MUTEX_INITIALIZER, .all = transport->all,
                                                 .closes = PTHREAD_COND_INITIALIZER};
    return WEFFT_OK;
}

void revocation_close(struct transport *transport)
{
    free(transport->revocation);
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

/* ---- The watchdog ---- */

static void *watch(void *argument)
{
    enum { SECOND = 1000000000, INTERVAL = SECOND / 10 };
    const struct transport *transport = argument;
    struct revocation *revocation = transport->revocation;
    struct runtime *runtime = transport->device->runtime;
    pthread_mutex_lock(&revocation->lock);
    while (!revocation->closing) {
        struct timespec next;
        clock_gettime(CLOCK_MONOTONIC, &next);
        next.tv_sec += (next.tv_nsec + INTERVAL) / SECOND;
        next.tv_nsec = (next.tv_nsec + INTERVAL) % SECOND;
        if (!pthread_cond_clockwait(&revocation->closes, &revocation->lock, CLOCK_MONOTONIC, &next))
            continue;

        /* The driver may keep this call waiting, and the ranks' work must go on meanwhile. */
        pthread_mutex_unlock(&revocation->lock);
        const wefft_status status = runtime->check_alive(runtime);
        pthread_mutex_lock(&revocation->lock);
        if (status != WEFFT_OK) revoke_here(transport, BLAME_THIS_RANK, status);
        poll_nccl(transport);
    }
    pthread_mutex_unlock(&revocation->lock);
    return NULL;
}

wefft_status revocation_watch(struct transport *transport)
{
    struct revocation *revocation = transport->revocation;
    revocation->watching = thread_start(&revocation->watchdog, watch, transport);
    return revocation->watching ? WEFFT_OK : FAIL(WEFFT_NO_MEMORY, "a thread cannot be started");
}

void revocation_stop_watching(struct transport *transport)
{
    struct revocation *revocation = transport->revocation;
    if (!revocation || !revocation->watching) return;
    pthread_mutex_lock(&revocation->lock);
    revocation->closing = true;
    pthread_cond_signal(&revocation->closes);
    pthread_mutex_unlock(&revocation->lock);
    pthread_join(revocation->watchdog, NULL);
    revocation->watching = false;
}

/* ---- Telling the other ranks, which only NCCL needs ---- */

static void tell_others(struct revocation *revocation)
{
    const struct communicator *all = &revocation->all;
    if (revocation->told || revocation->heard > 0) return;
    revocation->told = true;
    for (int rank = 0; rank < all->size; rank++) {
        MPI_Request request = MPI_REQUEST_NULL;
        if (rank != all->rank &&
            MPI_Isend(NULL, 0, MPI_BYTE, rank, TAG_REVOKED, all->comm, &request) == MPI_SUCCESS)
            MPI_Request_free(&request);
    } /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): a request that is freed needs no wait */
}

static wefft_status hear(struct revocation *revocation)
{
    revocation->heard++;
    TRY_MPI(MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, TAG_REVOKED, revocation->all.comm,
                     MPI_STATUS_IGNORE));
    return WEFFT_OK;
}

static void lock_and_revoke(const struct transport *transport, enum blame blame,
                            wefft_status status)
{
    pthread_mutex_lock(&transport->revocation->lock);
    revoke_here(transport, blame, status);
    pthread_mutex_unlock(&transport->revocation->lock);
}

void revocation_raise(const struct transport *transport, wefft_status status)
{
    if (!transport->on_queue && !transport->nccl_queue) return;
    lock_and_revoke(transport, BLAME_THIS_RANK, status);
    revocation_poll(transport);
}

/* A program may destroy its plans after MPI has ended. */
bool revocation_poll(const struct transport *transport)
{
    struct revocation *revocation = transport->revocation;
    int ended = 0, arrived = 0;
    if (!transport->nccl_queue) return false;
    MPI_Finalized(&ended);
    if (!ended)
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_REVOKED, revocation->all.comm, &arrived, MPI_STATUS_IGNORE);
    if (arrived) lock_and_revoke(transport, BLAME_NONE, hear(revocation));
    pthread_mutex_lock(&revocation->lock);
    const bool busy = poll_nccl(transport);
    pthread_mutex_unlock(&revocation->lock);
    if (revocation->revoked && !ended) tell_others(revocation);
    return busy;
}

static wefft_status await_queue(const struct transport *transport)
{
    struct runtime *runtime = transport->device->runtime;
    struct event *end = NULL;
    TRY(runtime->check_live(runtime));
    wefft_status status = runtime->mark(runtime, runtime->queue, &end);
    for (bool over = false; status == WEFFT_OK && !over; sched_yield()) {
        revocation_poll(transport);
        status = runtime->poll(runtime, end, &over);
    }
    runtime->free_event(runtime, end);
    return status;
}

/* A failure here shows again in the call that follows. */
void revocation_await_queue(const struct transport *transport)
{
    if (transport->on_queue && transport->nccl_queue) QUIETLY(await_queue(transport));
}

wefft_status revocation_finish(const struct transport *transport)
{
    struct runtime *runtime = transport->device->runtime;
    TRY(runtime->check_live(runtime));
    revocation_await_queue(transport);
    const wefft_status status = runtime->finish(runtime);
    if (status != WEFFT_OK) revocation_raise(transport, status);
    return status;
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

/* Receives the messages that this rank has not heard yet. */
static wefft_status hear_all(struct revocation *revocation)
{
    int tellers = revocation->told;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &tellers, 1, MPI_INT, MPI_SUM, revocation->all.comm));
    while (revocation->heard < tellers - revocation->told)
        TRY(hear(revocation));
    revocation->heard = 0;
    revocation->told = false;
    return WEFFT_OK;
}

/* If this fails, the transport stays revoked, and the next collective call tries again. */
static wefft_status restore(const struct transport *transport)
{
    struct revocation *revocation = transport->revocation;
    struct nccl *nccl = NULL;
    TRY(hear_all(revocation));
    TRY(communicator_agree(&revocation->all, drain_all(transport)));
    if (revocation->captured)
        return FAIL(WEFFT_DEVICE_ERROR,
                    "an earlier failure has closed the NCCL communicator that graphs of this "
                    "context use; destroy those graphs and the context, and make new ones");
    if (transport->nccl_queue) TRY(nccl_connect(transport, &nccl));
    pthread_mutex_lock(&revocation->lock);
    flags_reset(transport);
    revocation->nccl = nccl;
    revocation->revoked = false;
    pthread_mutex_unlock(&revocation->lock);
    TRY_MPI(MPI_Barrier(revocation->all.comm));
    return WEFFT_OK;
}

/* This rank's failure, if it has this blame. It is reported only once. */
static wefft_status take_failure(struct revocation *revocation, enum blame blame)
{
    if (revocation->blame != blame) return WEFFT_OK;
    revocation->blame = BLAME_NONE;
    return FAIL(revocation->status, "%s", revocation->text);
}

wefft_status revocation_agree(const struct transport *transport, wefft_status status)
{
    struct revocation *revocation = transport->revocation;
    const struct communicator *all = &revocation->all;
    if (all->size == 1) return status;
    if (communicator_all(all, status == WEFFT_OK && !revocation->revoked)) return WEFFT_OK;
    if (communicator_all(all, !revocation->revoked)) return communicator_agree(all, status);

    /* The watchdog leaves a revoked transport alone, so the rest needs no lock. */
    lock_and_revoke(transport, BLAME_NONE, WEFFT_OK);
    wefft_status agreed = communicator_agree(all, take_failure(revocation, BLAME_THIS_RANK));
    THEN(agreed, communicator_agree(all, take_failure(revocation, BLAME_NCCL)));
    THEN(agreed, communicator_agree(all, status));
    revocation->blame = BLAME_NONE;
    ALSO(agreed, restore(transport));
    return agreed;
}
