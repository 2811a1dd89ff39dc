/* One wefft context for each communicator that the program plans on. Making a context opens the
 * device and proves the routes, so the last few that have lost their plans are kept too, until
 * their communicator is freed, or until cleanup. */
#ifndef WEFFT_FFTW_SESSION_H
#define WEFFT_FFTW_SESSION_H

#include <pthread.h>
#include <wefft.h>

struct session {
    wefft_context *context; /* NULL once it has been idle for too long */
    pthread_mutex_t busy;   /* FFTW lets several threads execute at once, but a context does not */
    int plans;
    bool attached;       /* to its communicator */
    uint64_t idle_since; /* counts the sessions that have lost their last plan */
    MPI_Comm comm;
    struct session *next; /* among those that are attached */
};

/* Collective. Takes a hold on the communicator's session. Returns NULL, or why there is none. */
const char *session_hold(MPI_Comm comm, struct session **session);

void session_release(struct session *session);

/* Makes every communicator let go. As with FFTW's cleanup, no other thread may be planning. */
void session_release_idle(void);

#endif
