/* Threads that may outlive the call that starts them. */
#ifndef WEFFT_BASE_THREAD_H
#define WEFFT_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>

#include "base/error.h"

/* The thread blocks all signals, so that they go to the host program's own. */
static inline wefft_status thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int code = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code == 0 ? WEFFT_OK : FAIL(WEFFT_NO_MEMORY, "a thread cannot be started");
}

#endif
