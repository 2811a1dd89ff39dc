/* A session hangs on its communicator as an MPI attribute. Threads may plan on different
 * communicators at once, after fftw_make_planner_thread_safe, and may always free them. */
#include "session.h"

#include <stdlib.h>

#include "request.h"

static int key = MPI_KEYVAL_INVALID;
static struct session *attached;
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER; /* never held across an MPI call */

void session_release(struct session *session)
{
    if (!session || --session->holders > 0) return;
    wefft_context_destroy(session->context);
    pthread_mutex_destroy(&session->busy);
    free(session);
}

static int detach(MPI_Comm comm, int keyval, void *attribute, void *extra)
{
    (void)comm, (void)keyval, (void)extra;
    struct session *session = attribute, **link = &attached;
    pthread_mutex_lock(&list_lock);
    while (*link != session)
        link = &(*link)->next;
    *link = session->next;
    pthread_mutex_unlock(&list_lock);
    session_release(session);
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
    made->holders = 1;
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

    /* Cleanup is not collective, so only some ranks may have kept theirs. */
    const char *failure = on_all_ranks(present, comm) ? NULL : attach(comm, &found);
    if (failure) return failure;
    found->holders++;
    *session = found;
    return NULL;
}
