/* The direct route: a pass stores into the buffers of other ranks.
 *
 * A rank holds its own buffers acquired, and gives one up only for the length of an exchange. */
#ifndef WEFFT_EXCHANGE_DIRECT_H
#define WEFFT_EXCHANGE_DIRECT_H

#include "device/launch.h"
#include "exchange/fabric.h"

/* Collective over the node. Gives the route to the pairs that pass its proof. */
wefft_status direct_open(struct fabric *fabric);
void direct_close(struct fabric *fabric);

/* Collective. A buffer that this rank's direct peers, if it has any, can store into. A rank that
 * asks for 0 bytes gets NULL. */
wefft_status direct_allocate(struct fabric *fabric, int64_t bytes, struct reachable *buffer);

/* Takes the buffer's number, and waits for the queue. */
void direct_free(struct fabric *fabric, int64_t number);

/* NULL for a buffer that direct_allocate did not make. */
const struct reachable *direct_find(const struct fabric *fabric, cl_mem memory);

/* Both collective over the node, whatever `status` holds, to which they add their own failures.
 * Between them, `peers` are the places where this rank and its direct peers want their pieces. */
void direct_begin(struct fabric *fabric, struct place landing, struct place peers[MAX_DIRECT],
                  wefft_status *status);
void direct_end(struct fabric *fabric, const struct place peers[MAX_DIRECT], wefft_status *status);

#endif
