/* A session hangs on its communicator as an MPI attribute. Threads may plan on different
 * communicators at once, after fftw_make_planner_thread_safe, and may always free them. */
#include "session.h"

#include <stdlib.h>

#include "request.h"

enum { MOST_IDLE = 4 };

static int key = MPI_KEYVAL_INVALID;
static struct session *attached;
static uint64_t idlings;

/* Guards those two, and the counts of all sessions. Never held across an MPI call. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;

static void destroy(struct session *session)
{
    wefft_context_destroy(session->context);
    pthread_mutex_destroy(&session->busy);
    free(session);
}

/* Takes the context that has been idle the longest from its session, if too many are. */
static wefft_context *take_surplus(void)
{
    struct session *oldest = NULL;
    int idle = 0;
    for (struct session *session = attached; session; session = session->next) {
        if (session->plans > 0 || !session->context) continue;
        idle++;
        if (!oldest || session->idle_since < oldest->idle_since) oldest = session;
    }
    if (!oldest || idle <= MOST_IDLE) return NULL;
    wefft_context *context = oldest->context;
    oldest->context = NULL;
    return context;
}

void session_release(struct session *session)
{
    if (!session) return;
    pthread_mutex_lock(&list_lock);
    const bool last = --session->plans == 0, unused = last && !session->attached;
    session->idle_since = ++idlings;
    wefft_context *surplus = last ? take_surplus() : NULL;
    pthread_mutex_unlock(&list_lock);
    wefft_context_destroy(surplus);
    if (unused) destroy(session);
}

static int detach(MPI_Comm comm, int keyval, void *attribute, void *extra)
{
    (void)comm, (void)keyval, (void)extra;
    struct session *session = attribute, **link = &attached;
    pthread_mutex_lock(&list_lock);
    while (*link != session)
        link = &(*link)->next;
    *link = session->next;
    session->attached = false;
    const bool unused = session->plans == 0;
    pthread_mutex_unlock(&list_lock);
    if (unused) destroy(session);
    return MPI_SUCCESS;
}

void session_release_idle(void)
{
    int finalized = 0;
    MPI_Finalized(&finalized);
    while (attached)
        if (finalized || MPI_Comm_delete_attr(attached->comm, key) != MPI_SUCCESS)
            detach(attached->comm, key, attached, NULL);
}

/* Collective. */
static const char *attach(MPI_Comm comm, struct session **session)
{
    struct session *made = calloc(1, sizeof *made);
    if (!on_all_ranks(made != NULL, comm)) {
        free(made);
        return "out of host memory";
    }
    if (wefft_context_create(comm, NULL, &made->context) != WEFFT_OK) {
        free(made);
        return wefft_error_message();
    }
    pthread_mutex_init(&made->busy, NULL);
    made->plans = 1;
    made->attached = true;
    made->comm = comm;
    pthread_mutex_lock(&list_lock);
    made->next = attached;
    *session = attached = made;
    pthread_mutex_unlock(&list_lock);
    MPI_Comm_set_attr(comm, key, made);
    return NULL;
}

static void create_key(void)
{
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, detach, &key, NULL);
}

const char *session_hold(MPI_Comm comm, struct session **session)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct session *found = NULL;
    int present = 0;
    pthread_once(&once, create_key);
    MPI_Comm_get_attr(comm, key, &found, &present);
    pthread_mutex_lock(&list_lock);
    if (!present || !found->context) found = NULL;
    if (found) found->plans++;
    pthread_mutex_unlock(&list_lock);

    /* Each rank lets go of contexts by itself, so only some may have kept theirs. */
    if (on_all_ranks(found != NULL, comm)) {
        *session = found;
        return NULL;
    }
    session_release(found);
    return attach(comm, session);
}
