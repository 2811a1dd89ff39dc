#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "base/host_state.h"
#include "base/symbols.h"
#include "base/text.h"
#include "base/thread.h"
#include "runtime/cuda/libraries.h"
#include "runtime/cuda/nccl_api.h"

/* From this version on, a communicator can be aborted at any point. */
enum { OLDEST = 21801 };

#define POINTER_TO(name, suffix, ...) int (*(name))(__VA_ARGS__);
static struct {
    NCCL_FUNCTIONS(POINTER_TO)
    NCCL_GROUP_FUNCTIONS(POINTER_TO)
    const char *(*ncclGetErrorString)(int);
} library;

static bool loaded;
static char rejected[PATH_MAX + 200]; /* the last one that was found, and why it will not do */

/* Returns why it does not suit, or NULL. */
static const char *examine(void *opened)
{
    int version = 0;
#define BIND(name, ...) \
    if (!symbol_bind(&library.name, dlsym(opened, #name))) return "lacks " #name;
    NCCL_FUNCTIONS(BIND)
    NCCL_GROUP_FUNCTIONS(BIND)
    BIND(ncclGetErrorString, )
    return library.ncclGetVersion(&version) == 0 && version >= OLDEST ? NULL : "is older than 2.18";
}

static bool try_library(void *state, const char *path)
{
    void *opened = dlopen(path, RTLD_NOW);
    const char *flaw = opened ? examine(opened) : NULL;
    if (flaw) snprintf(state, sizeof rejected, "%s %s", path, flaw);
    if (flaw) dlclose(opened);
    return opened && !flaw;
}

static void load(void)
{
    const char *named = text_from_environment("WEFFT_NCCL_LIBRARY");
    loaded = named ? try_library(rejected, named)
                   : library_search("libnccl.so.2", try_library, rejected);
    if (!loaded && !*rejected)
        snprintf(rejected, sizeof rejected, "%s", named ? dlerror() : "no libnccl.so.2 was found");
}

wefft_status nccl_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct host_state host;
    host_state_save(&host);
    pthread_once(&once, load);
    host_state_restore(&host);
    return loaded ? WEFFT_OK : FAIL(WEFFT_UNSUPPORTED, "%s", rejected);
}

static wefft_status status_of(int code, const char *action)
{
    if (code == 0 || code == NCCL_IN_PROGRESS) return WEFFT_OK;
    return FAIL(WEFFT_DEVICE_ERROR, "%s failed with NCCL's error %d, %s", action, code,
                library.ncclGetErrorString(code));
}

/* NCCL works on the thread's current GPU, and may change that. */
static wefft_status enter(struct runtime *cuda)
{
    return cuda->enter(cuda) ? WEFFT_OK : FAIL(WEFFT_DEVICE_ERROR, "the CUDA context has gone");
}

wefft_status nccl_make_id(struct nccl_id *id)
{
    return status_of(library.ncclGetUniqueId(id), "starting NCCL");
}

wefft_status nccl_open(struct runtime *cuda, const struct nccl_id *id, int rank, int ranks,
                       struct nccl **nccl)
{
    struct nccl_config config = NCCL_NONBLOCKING;
    TRY(enter(cuda));
    const int code = library.ncclCommInitRankConfig(nccl, ranks, *id, rank, &config);
    cuda->leave(cuda);
    return status_of(code, "opening a communicator");
}

wefft_status nccl_poll(struct nccl *nccl, bool *ready)
{
    int state = 0;
    TRY(status_of(library.ncclCommGetAsyncError(nccl, &state), "asking about a communicator"));
    *ready = state != NCCL_IN_PROGRESS;
    return status_of(state, "a communicator");
}

/* ---- Messages ---- */

wefft_status nccl_begin_group(struct runtime *cuda)
{
    TRY(enter(cuda));
    const wefft_status status = status_of(library.ncclGroupStart(), "beginning a group");
    if (status != WEFFT_OK) cuda->leave(cuda);
    return status;
}

wefft_status nccl_add_message(struct nccl *nccl, struct queue *queue, bool incoming, int peer,
                              char *start, int64_t bytes)
{
    const size_t count = (size_t)bytes;
    if (incoming)
        return status_of(library.ncclRecv(start, count, NCCL_UINT8, peer, nccl, queue),
                         "receiving a message");
    return status_of(library.ncclSend(start, count, NCCL_UINT8, peer, nccl, queue),
                     "sending a message");
}

wefft_status nccl_end_group(struct runtime *cuda)
{
    const int code = library.ncclGroupEnd();
    cuda->leave(cuda);
    return status_of(code, "enqueueing messages");
}

/* ---- Closing ---- */

static void *run_destroy(void *nccl)
{
    library.ncclCommDestroy(nccl);
    return NULL;
}

static void *run_abort(void *nccl)
{
    library.ncclCommAbort(nccl);
    return NULL;
}

/* Either call lasts until the program has destroyed every graph that holds the communicator's
 * messages. So it gets a thread, which is left to itself if it takes long. */
static void end(void *(*run)(void *), struct nccl *nccl)
{
    enum { PATIENCE_SECONDS = 3 };
    pthread_t thread;
    struct timespec deadline;
    if (!nccl) return;
    wefft_status status = WEFFT_OK;
    QUIETLY(status = thread_start(&thread, run, nccl));
    if (status != WEFFT_OK) {
        run(nccl);
        return;
    }
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    if (pthread_timedjoin_np(thread, NULL, &deadline) != 0) pthread_detach(thread);
}

void nccl_close(struct nccl *nccl)
{
    end(run_destroy, nccl);
}

void nccl_abort(struct nccl *nccl)
{
    end(run_abort, nccl);
}
