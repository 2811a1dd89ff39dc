#include "base/fork.h"

#include <pthread.h>

static bool is_child;

static void note_child(void)
{
    is_child = true;
}

static void add_handler(void)
{
    pthread_atfork(NULL, NULL, note_child);
}

void fork_watch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_handler);
}

wefft_status fork_check(void)
{
    if (!is_child) return WEFFT_OK;
    return FAIL(WEFFT_UNSUPPORTED,
                "this process was forked from one that uses wefft, and neither MPI nor a device "
                "survives a fork; start it as a new program, as posix_spawn does");
}
