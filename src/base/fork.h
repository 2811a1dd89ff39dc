/* A forked child has none of the threads of its parent's drivers, and would wait for them for ever.
 */
#ifndef WEFFT_BASE_FORK_H
#define WEFFT_BASE_FORK_H

#include "base/error.h"

/* Call this before a driver starts. */
void fork_watch(void);

/* Fails in a process that was forked after that. */
wefft_status fork_check(void);

#endif
