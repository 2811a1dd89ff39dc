/* One wefft context for each communicator that the program plans on. Making a context opens the
 * device and proves the routes, so it is kept until the communicator is freed, or until cleanup,
 * and beyond that while it has plans. */
#ifndef WEFFT_FFTW_SESSION_H
#define WEFFT_FFTW_SESSION_H

#include <pthread.h>
#include <wefft.h>

struct session {
    wefft_context *context;
    pthread_mutex_t busy; /* FFTW lets several threads execute at once, but a context does not */
    _Atomic int holders;  /* the plans, and the communicator */
    MPI_Comm comm;
    struct session *next; /* among those that a communicator holds */
};

/* Collective. Takes a hold on the communicator's session. Returns NULL, or why there is none. */
const char *session_hold(MPI_Comm comm, struct session **session);

void session_release(struct session *session);

/* Makes every communicator let go. As with FFTW's cleanup, no other thread may be planning. */
void session_release_idle(void);

#endif
