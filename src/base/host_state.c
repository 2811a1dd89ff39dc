#include "base/host_state.h"

#include <pthread.h>

/* Handlers belong to the process. A thread that arrives while another is in the driver would save
 * the driver's, so only the first saves them. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction handlers[NSIG];
static int threads_in_driver;

void host_state_save(struct host_state *state)
{
    pthread_mutex_lock(&lock);
    for (int number = 1; number < NSIG && threads_in_driver == 0; number++)
        sigaction(number, NULL, &handlers[number]);
    threads_in_driver++;
    pthread_mutex_unlock(&lock);
    sigaltstack(NULL, &state->signal_stack);
    fegetenv(&state->arithmetic);
    fesetenv(FE_DFL_ENV);
}

void host_state_restore(const struct host_state *state)
{
    fesetenv(&state->arithmetic);
    sigaltstack(&state->signal_stack, NULL);
    pthread_mutex_lock(&lock);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != handlers[number].sa_handler)
            sigaction(number, &handlers[number], NULL);
    }
    threads_in_driver--;
    pthread_mutex_unlock(&lock);
}
