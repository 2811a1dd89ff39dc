#include "exchange/descriptors.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* No call here may block: each message is sent before a barrier, and read after it. */
enum { SOCKET_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC };

struct greeting {
    uint64_t secret[2];
    int64_t rank;
};

static int open_socket(uint64_t job, int rank, bool listening)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "wefft-%016" PRIx64 "-%d", job,
             rank);
    const struct sockaddr *name = (const struct sockaddr *)&address;
    const int end = socket(AF_UNIX, SOCK_SEQPACKET | SOCKET_FLAGS, 0);
    if (end < 0) return -1;
    if (listening ? bind(end, name, sizeof address) == 0 && listen(end, SOMAXCONN) == 0
                  : connect(end, name, sizeof address) == 0)
        return end;
    close(end);
    return -1;
}

static bool is_same_user(int end)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(end, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static int connect_to(uint64_t job, int rank, const struct greeting *greeting)
{
    const int end = open_socket(job, rank, false);
    if (end < 0) return -1;
    if (is_same_user(end) &&
        send(end, greeting, sizeof *greeting, MSG_NOSIGNAL) == (ssize_t)sizeof *greeting)
        return end;
    close(end);
    return -1;
}

static void accept_connections(const struct communicator *node, int listener,
                               const struct greeting *own, int *sockets)
{
    for (int end = 0; (end = accept4(listener, NULL, NULL, SOCKET_FLAGS)) >= 0;) {
        struct greeting heard;
        if (is_same_user(end) && recv(end, &heard, sizeof heard, 0) == (ssize_t)sizeof heard &&
            memcmp(heard.secret, own->secret, sizeof heard.secret) == 0 &&
            heard.rank > node->rank && heard.rank < node->size && sockets[heard.rank] < 0)
            sockets[heard.rank] = end;
        else
            close(end);
    }
}

void descriptors_connect(const struct communicator *node, struct sockets *sockets)
{
    uint64_t drawn[3] = {0}; /* the sockets' name, and the secret */
    for (int rank = 0; rank < node->size; rank++)
        sockets->to[rank] = -1;
    const bool random = getrandom(drawn, sizeof drawn, 0) == (ssize_t)sizeof drawn;
    const bool told = MPI_Bcast(drawn, 3, MPI_UINT64_T, 0, node->comm) == MPI_SUCCESS;
    const struct greeting greeting = {{drawn[1], drawn[2]}, node->rank};
    const int listener = random && told ? open_socket(drawn[0], node->rank, true) : -1;

    if (communicator_all(node, listener >= 0)) { /* so every name is held by one of these ranks */
        for (int rank = 0; rank < node->rank; rank++)
            sockets->to[rank] = connect_to(drawn[0], rank, &greeting);
        MPI_Barrier(node->comm);
        accept_connections(node, listener, &greeting, sockets->to);
    }
    if (listener >= 0) close(listener);
}

/* A number, with a descriptor attached. */
struct envelope {
    uint64_t number;
    struct iovec body;
    struct msghdr message;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct cmsghdr *prepare_envelope(struct envelope *envelope, uint64_t number)
{
    *envelope = (struct envelope){.number = number,
                                  .body = {&envelope->number, sizeof envelope->number},
                                  .message = {.msg_iov = &envelope->body,
                                              .msg_iovlen = 1,
                                              .msg_control = envelope->control,
                                              .msg_controllen = sizeof envelope->control}};
    return (struct cmsghdr *)envelope->control;
}

static bool send_descriptor(int end, uint64_t number, int descriptor)
{
    struct envelope envelope;
    struct cmsghdr *rights = prepare_envelope(&envelope, number);
    rights->cmsg_len = CMSG_LEN(sizeof descriptor);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    return sendmsg(end, &envelope.message, MSG_NOSIGNAL) == (ssize_t)sizeof number;
}

/* A process that has run out of descriptors gets the envelope without its attachment. */
static bool receive_descriptor(int end, uint64_t number, int *descriptor)
{
    for (;;) {
        struct envelope envelope;
        const struct cmsghdr *rights = prepare_envelope(&envelope, 0);
        const ssize_t size = recvmsg(end, &envelope.message, MSG_CMSG_CLOEXEC);
        if (size <= 0) return size < 0 && errno == EAGAIN;
        int attached = -1;
        if (rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof attached))
            memcpy(&attached, CMSG_DATA(rights), sizeof attached);
        if (envelope.number == number) {
            *descriptor = attached;
            return attached >= 0;
        }
        if (attached >= 0) close(attached);
    }
}

bool descriptors_shift(const struct communicator *node, struct sockets *sockets, int distance,
                       int descriptor, int *received)
{
    const int to = sockets->to[(node->rank + distance) % node->size];
    const int from = sockets->to[(node->rank + node->size - distance) % node->size];
    const uint64_t number = ++sockets->shifts;
    const bool sent = descriptor < 0 || (to >= 0 && send_descriptor(to, number, descriptor));

    /* The first barrier has the envelope sent, and the second keeps later ones out of the way. */
    *received = -1;
    MPI_Barrier(node->comm);
    const bool collected = from < 0 || receive_descriptor(from, number, received);
    MPI_Barrier(node->comm);
    return sent && collected;
}
