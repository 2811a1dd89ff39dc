#include "exchange/mail.h"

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

void mail_connect(const struct team *node, struct mail *mail)
{
    int *sockets = mail->sockets;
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

/* A number, with a descriptor attached. */
struct letter {
    uint64_t number;
    struct iovec body;
    struct msghdr message;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct cmsghdr *fold_letter(struct letter *letter, uint64_t number)
{
    *letter = (struct letter){.number = number,
                              .body = {&letter->number, sizeof letter->number},
                              .message = {.msg_iov = &letter->body,
                                          .msg_iovlen = 1,
                                          .msg_control = letter->control,
                                          .msg_controllen = sizeof letter->control}};
    return (struct cmsghdr *)letter->control;
}

static bool post(int end, uint64_t number, int descriptor)
{
    struct letter letter;
    struct cmsghdr *rights = fold_letter(&letter, number);
    rights->cmsg_len = CMSG_LEN(sizeof descriptor);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    return sendmsg(end, &letter.message, MSG_NOSIGNAL) == (ssize_t)sizeof number;
}

/* A process that has run out of descriptors gets the letter without its attachment. */
static bool collect(int end, uint64_t number, int *descriptor)
{
    for (;;) {
        struct letter letter;
        const struct cmsghdr *rights = fold_letter(&letter, 0);
        const ssize_t size = recvmsg(end, &letter.message, MSG_CMSG_CLOEXEC);
        if (size <= 0) return size < 0 && errno == EAGAIN;
        int attached = -1;
        if (rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof attached))
            memcpy(&attached, CMSG_DATA(rights), sizeof attached);
        if (letter.number == number) {
            *descriptor = attached;
            return attached >= 0;
        }
        if (attached >= 0) close(attached);
    }
}

bool mail_shift(const struct team *node, struct mail *mail, int distance, int descriptor,
                int *received)
{
    const int to = mail->sockets[(node->rank + distance) % node->size];
    const int from = mail->sockets[(node->rank + node->size - distance) % node->size];
    const uint64_t number = ++mail->shifts;
    const bool sent = descriptor < 0 || (to >= 0 && post(to, number, descriptor));

    /* The first barrier has the letter sent, and the second keeps later ones out of the way. */
    *received = -1;
    MPI_Barrier(node->comm);
    const bool collected = from < 0 || collect(from, number, received);
    MPI_Barrier(node->comm);
    return sent && collected;
}
