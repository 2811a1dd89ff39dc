#include "exchange/nccl/alerts.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"

enum { GREETING = 0 };

struct datagram {
    uint64_t secret[2], number;
};

struct address {
    char host[HOST_NAME_MAX + 1], port[8];
};

struct alerts {
    int socket, rank, ranks;
    uint64_t secret[2];
    alert_handler *handler;
    void *data;
    pthread_t listener;
    bool listens;
    atomic_bool greeted;
    struct address addresses[]; /* of all ranks */
};

/* It is cancelled only while it waits for a datagram. */
static void *run_listener(void *argument)
{
    struct alerts *alerts = argument;
    for (;;) {
        struct datagram got = {{0}, 0};
        pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
        const ssize_t size = recvfrom(alerts->socket, &got, sizeof got, 0, NULL, NULL);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
        if (size != sizeof got || memcmp(got.secret, alerts->secret, sizeof got.secret) != 0)
            continue;
        if (got.number == GREETING)
            alerts->greeted = true;
        else
            alerts->handler(alerts->data, got.number);
    }
    return NULL;
}

static void send_to(const struct alerts *alerts, int rank, uint64_t number)
{
    const struct datagram datagram = {{alerts->secret[0], alerts->secret[1]}, number};
    const struct addrinfo wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    const struct address *to = &alerts->addresses[rank];
    struct addrinfo *found = NULL;
    if (getaddrinfo(to->host, to->port, &wanted, &found) != 0) return;
    for (const struct addrinfo *at = found; at; at = at->ai_next)
        sendto(alerts->socket, &datagram, sizeof datagram, 0, at->ai_addr, at->ai_addrlen);
    freeaddrinfo(found);
}

void alerts_send(const struct alerts *alerts, uint64_t number)
{
    for (int rank = 0; rank < alerts->ranks; rank++)
        if (rank != alerts->rank) send_to(alerts, rank, number);
}

/* ---- Opening ---- */

static wefft_status open_socket(struct alerts *alerts, bool one_node)
{
    struct address *own = &alerts->addresses[alerts->rank];
    struct sockaddr_in bound = {AF_INET,
                                .sin_addr = {htonl(one_node ? INADDR_LOOPBACK : INADDR_ANY)}};
    socklen_t size = sizeof bound;
    alerts->socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (alerts->socket < 0 || bind(alerts->socket, (struct sockaddr *)&bound, size) != 0 ||
        getsockname(alerts->socket, (struct sockaddr *)&bound, &size) != 0 ||
        gethostname(own->host, sizeof own->host) != 0 ||
        getrandom(alerts->secret, sizeof alerts->secret, 0) != sizeof alerts->secret)
        return FAIL(WEFFT_UNSUPPORTED, "a UDP socket cannot be opened: %s", strerror(errno));
    if (one_node) snprintf(own->host, sizeof own->host, "127.0.0.1");
    snprintf(own->port, sizeof own->port, "%u", ntohs(bound.sin_port));
    return WEFFT_OK;
}

/* Collective. */
static wefft_status greet(const struct communicator *all, const struct alerts *alerts)
{
    enum { TRIES = 10 };
    for (int i = 0; i < TRIES && !communicator_all(all, alerts->greeted); i++) {
        send_to(alerts, (all->rank + 1) % all->size, GREETING);
        clock_nap(1000L << i);
    }
    if (alerts->greeted) return WEFFT_OK;
    return FAIL(WEFFT_UNSUPPORTED, "no UDP datagram reaches %s, so a failure could not stop NCCL",
                alerts->addresses[all->rank].host);
}

wefft_status alerts_open(const struct communicator *all, bool one_node, alert_handler *handler,
                         void *data, struct alerts **alerts)
{
    struct alerts *made = *alerts =
        calloc(1, sizeof *made + (size_t)all->size * sizeof *made->addresses);
    if (made) *made = (struct alerts){-1, all->rank, all->size, .handler = handler, data};
    TRY(communicator_agree(all, made ? open_socket(made, one_node) : OUT_OF_HOST_MEMORY()));
    TRY_MPI(MPI_Bcast(made->secret, sizeof made->secret, MPI_BYTE, 0, all->comm));
    TRY_MPI(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, made->addresses, sizeof *made->addresses,
                          MPI_BYTE, all->comm));
    const wefft_status status = thread_start(&made->listener, run_listener, made);
    made->listens = status == WEFFT_OK;
    TRY(communicator_agree(all, status));
    return communicator_agree(all, greet(all, made));
}

void alerts_close(struct alerts *alerts)
{
    if (!alerts) return;
    if (alerts->listens) {
        pthread_cancel(alerts->listener);
        pthread_join(alerts->listener, NULL);
    }
    if (alerts->socket >= 0) close(alerts->socket);
    free(alerts);
}
