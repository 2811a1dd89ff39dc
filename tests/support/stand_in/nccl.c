/* A small NCCL. A communicator is a folder in TMPDIR, and a message is a file there. A send is over
 * only when the receiver has taken it. STAND_IN_NCCL makes the last rank go wrong:
 *   refuses  its communicator does not open
 *   damages  it changes the first byte that it sends
 *   loses    it sends nothing
 *   slow     each of its groups takes 0.2 s
 * Ranks notice that a peer has aborted only with "tells", as they may over TCP. */
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stand_in.h"

enum { SYSTEM_ERROR = 2, INVALID_USAGE = 5, REMOTE_ERROR = 6 };
enum { MOST_RANKS = 16, MOST_MESSAGES = 256, MOST_COMMUNICATORS = 4096 };

/* It is never freed, as graphs may hold it. */
struct nccl {
    struct nccl_id id;
    int rank, ranks, polls_left; /* until the latest call is over */
    atomic_bool closed;
    int64_t messages[2][MOST_RANKS]; /* so far: sent, and received */
};

struct group {
    struct nccl *nccl;
    struct queue *stream;
    int count;
    bool begun;
    struct message {
        char *start;
        size_t bytes;
        int peer;
        bool incoming, over;
        int64_t number;
    } messages[MOST_MESSAGES];
};

static struct nccl communicators[MOST_COMMUNICATORS];
static atomic_int communicator_count;
static _Thread_local struct group open_group;
static _Thread_local bool in_group;

static bool mode_is(const char *mode)
{
    const char *given = getenv("STAND_IN_NCCL");
    return given && strcmp(given, mode) == 0;
}

static bool goes_wrong(const struct nccl *nccl, const char *mode)
{
    return nccl->rank == nccl->ranks - 1 && mode_is(mode);
}

struct path {
    char text[PATH_MAX];
};

static struct path path_of(const struct nccl *nccl, const char *kind, int from, int to,
                           int64_t number)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s-%d-%d-%lld", nccl->id.bytes, kind, from, to,
             (long long)number);
    return path;
}

/* The file appears whole. */
static void put(struct path path, const char *bytes, size_t count)
{
    char draft[PATH_MAX + 8];
    snprintf(draft, sizeof draft, "%s.draft", path.text);
    const int file = open(draft, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (write(file, bytes, count) != (ssize_t)count || close(file) || rename(draft, path.text))
        abort();
}

static bool exists(struct path path)
{
    return access(path.text, F_OK) == 0;
}

/* ---- Communicators ---- */

int ncclGetVersion(int *version)
{
    *version = 22800;
    return 0;
}

const char *ncclGetErrorString(int code)
{
    return code == REMOTE_ERROR ? "a peer has gone" : "the stand-in refuses";
}

int ncclGetUniqueId(struct nccl_id *id)
{
    snprintf(id->bytes, sizeof id->bytes, "%s/nccl-XXXXXX", getenv("TMPDIR"));
    return mkdtemp(id->bytes) ? 0 : SYSTEM_ERROR;
}

int ncclCommInitRankConfig(struct nccl **nccl, int ranks, struct nccl_id id, int rank,
                           struct nccl_config *config)
{
    const int number = communicator_count++;
    if (number >= MOST_COMMUNICATORS || ranks > MOST_RANKS) abort();
    if (!current_context() || config->blocking) return INVALID_USAGE;
    *nccl = &communicators[number];
    **nccl = (struct nccl){id, rank, ranks, .polls_left = 1};
    if (!goes_wrong(*nccl, "refuses")) put(path_of(*nccl, "open", rank, 0, 0), "", 0);
    return NCCL_IN_PROGRESS;
}

int ncclCommGetAsyncError(struct nccl *nccl, int *state)
{
    if (nccl->closed) abort();
    *state = nccl->polls_left > 0 ? NCCL_IN_PROGRESS : 0;
    nccl->polls_left -= nccl->polls_left > 0;
    for (int rank = 0; rank < nccl->ranks; rank++) {
        if (!exists(path_of(nccl, "open", rank, 0, 0)) && !*state) *state = NCCL_IN_PROGRESS;
        if (mode_is("tells") && exists(path_of(nccl, "aborted", rank, 0, 0))) *state = REMOTE_ERROR;
    }
    if (goes_wrong(nccl, "refuses")) *state = SYSTEM_ERROR;
    return 0;
}

int ncclCommDestroy(struct nccl *nccl)
{
    if (atomic_exchange(&nccl->closed, true)) abort();
    return 0;
}

int ncclCommAbort(struct nccl *nccl)
{
    put(path_of(nccl, "aborted", nccl->rank, 0, 0), "", 0);
    return ncclCommDestroy(nccl);
}

/* ---- Messages ---- */

static struct path path_of_message(const struct nccl *nccl, const struct message *message)
{
    return path_of(nccl, "message", message->incoming ? message->peer : nccl->rank,
                   message->incoming ? nccl->rank : message->peer, message->number);
}

static void begin(struct nccl *nccl, struct message *message)
{
    message->number = nccl->messages[message->incoming][message->peer]++;
    if (message->incoming || goes_wrong(nccl, "loses")) return;
    const char first = *message->start;
    if (goes_wrong(nccl, "damages")) *message->start = (char)~first;
    put(path_of_message(nccl, message), message->start, message->bytes);
    *message->start = first;
}

static bool take(const struct nccl *nccl, const struct message *message)
{
    const struct path path = path_of_message(nccl, message);
    const int file = open(path.text, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    if (file < 0) return false;
    if (fstat(file, &facts) || (size_t)facts.st_size != message->bytes ||
        read(file, message->start, message->bytes) != facts.st_size) {
        fputs("stand-in: a send and its receive differ in size\n", stderr);
        abort();
    }
    return close(file) == 0 && unlink(path.text) == 0;
}

static const char *run_group(void *data)
{
    struct group *group = data;
    struct nccl *nccl = group->nccl;
    bool over = true;
    if (nccl->closed) return NULL;
    if (!group->begun && goes_wrong(nccl, "slow")) usleep(200000);
    for (struct message *message = group->messages; message < group->messages + group->count;
         message++) {
        if (!group->begun) begin(nccl, message);
        if (!message->over)
            message->over =
                message->incoming ? take(nccl, message) : !exists(path_of_message(nccl, message));
        over = over && message->over;
    }
    group->begun = true;
    return over ? NULL : "a message of NCCL's";
}

static int add(struct nccl *nccl, struct queue *stream, int type, struct message message)
{
    struct group *group = &open_group;
    if (nccl->closed || group->count == MOST_MESSAGES) abort();
    if (!in_group || nccl->polls_left > 0 || type != NCCL_UINT8 || !current_context() ||
        (group->count > 0 && (group->nccl != nccl || group->stream != stream)))
        return INVALID_USAGE;
    group->nccl = nccl;
    group->stream = stream;
    group->messages[group->count++] = message;
    return 0;
}

int ncclSend(const void *start, size_t count, int type, int peer, struct nccl *nccl,
             struct queue *stream)
{
    return add(nccl, stream, type, (struct message){(char *)start, count, .peer = peer});
}

int ncclRecv(void *start, size_t count, int type, int peer, struct nccl *nccl, struct queue *stream)
{
    return add(nccl, stream, type, (struct message){start, count, peer, .incoming = true});
}

int ncclGroupStart(void)
{
    if (in_group) return INVALID_USAGE;
    in_group = true;
    open_group.count = 0;
    return 0;
}

int ncclGroupEnd(void)
{
    const struct group *group = &open_group;
    in_group = false;
    if (group->count == 0) return 0;
    group->nccl->polls_left = 2;
    const size_t bytes =
        (size_t)((const char *)&group->messages[group->count] - (const char *)group);
    return enqueue_shared(group->stream, run_group, group, bytes) ? SYSTEM_ERROR : NCCL_IN_PROGRESS;
}
