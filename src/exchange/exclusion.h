/* Queues that wait for other ranks deadlock unless all ranks fill them in the same order. One
 * thread does that by itself, as its calls are collective. Threads with a context each do not, so
 * their executions exclude each other within the process. */
#ifndef WEFFT_EXCHANGE_EXCLUSION_H
#define WEFFT_EXCHANGE_EXCLUSION_H

#include "exchange/communicator.h"

/* Counts the process's contexts whose queues wait for other ranks. `change` is 1 or -1. */
void exclusion_count(int change);

/* Whether there are several. */
bool exclusion_is_needed(void);

/* Collective. Returns when every rank has its process's lock. */
wefft_status exclusion_lock(const struct communicator *all);
void exclusion_unlock(void);

#endif
