/* How a rank that has failed tells the others to abort NCCL: by a UDP datagram to each.
 *
 * Their hosts may be blocked in CUDA, where no MPI message reaches them, and a thread may not call
 * MPI. Nor does NCCL tell them: if a GPU has died, it leaves its connections open.
 *
 * A datagram counts only if it has a secret that has travelled through MPI alone. A job on one node
 * listens only on the loopback interface. */
#ifndef WEFFT_EXCHANGE_NCCL_ALERTS_H
#define WEFFT_EXCHANGE_NCCL_ALERTS_H

#include "exchange/communicator.h"

struct alerts;

/* Runs on a thread of its own, for each alert that arrives. */
typedef void alert_handler(void *data, uint64_t number);

/* Collective. Fails unless each rank can reach the next. Close them even then. */
wefft_status alerts_open(const struct communicator *all, bool one_node, alert_handler *handler,
                         void *data, struct alerts **alerts);

/* Accepts NULL. */
void alerts_close(struct alerts *alerts);

/* To all other ranks, from any thread. `number` is not 0. Some may be lost, so repeat it. */
void alerts_send(const struct alerts *alerts, uint64_t number);

#endif
