#include "exchange/mail.h"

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

static int call(uint64_t job, int rank, const struct greeting *greeting)
{
    const int end = open_socket(job, rank, false);
    if (end < 0) return -1;
    if (is_same_user(end) &&
        send(end, greeting, sizeof *greeting, MSG_NOSIGNAL) == (ssize_t)sizeof *greeting)
        return end;
    close(end);
    return -1;
}

static void answer_calls(const struct team *node, int listener, const struct greeting *own,
                         int *sockets)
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

void mail_connect(const struct team *node, int *sockets)
{
    uint64_t drawn[3] = {0}; /* the sockets' name, and the secret */
    for (int rank = 0; rank < node->size; rank++)
        sockets[rank] = -1;
    const bool random = getrandom(drawn, sizeof drawn, 0) == (ssize_t)sizeof drawn;
    const bool told = MPI_Bcast(drawn, 3, MPI_UINT64_T, 0, node->comm) == MPI_SUCCESS;
    const struct greeting greeting = {{drawn[1], drawn[2]}, node->rank};
    const int listener = random && told ? open_socket(drawn[0], node->rank, true) : -1;

    if (team_all(node, listener >= 0)) { /* so every name is held by one of these ranks */
        for (int rank = 0; rank < node->rank; rank++)
            sockets[rank] = call(drawn[0], rank, &greeting);
        MPI_Barrier(node->comm);
        answer_calls(node, listener, &greeting, sockets);
    }
    if (listener >= 0) close(listener);
}

int mail_shift(const struct team *node, const int *sockets, int distance, int descriptor)
{
    const int to = sockets[(node->rank + distance) % node->size];
    const int from = sockets[(node->rank + node->size - distance) % node->size];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {0};
    char byte = 0;
    struct iovec body = {&byte, 1};
    struct msghdr message = {.msg_iov = &body,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    rights->cmsg_len = CMSG_LEN(sizeof descriptor);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    if (to >= 0 && descriptor >= 0) sendmsg(to, &message, MSG_NOSIGNAL);

    /* The first barrier has the message sent, and the second keeps the next from overtaking it. */
    int received = -1;
    MPI_Barrier(node->comm);
    if (from >= 0 && recvmsg(from, &message, MSG_CMSG_CLOEXEC) == 1 && CMSG_FIRSTHDR(&message) &&
        rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof received))
        memcpy(&received, CMSG_DATA(rights), sizeof received);
    MPI_Barrier(node->comm);
    return received;
}
