/* What the launcher says of this node. It knows all of the job's ranks there, and a communicator
 * may hold only some. */
#ifndef WEFFT_EXCHANGE_LAUNCHER_H
#define WEFFT_EXCHANGE_LAUNCHER_H

#include "exchange/communicator.h"
#include "runtime/runtime.h"

/* Collective over `node`, whose own numbers serve if the launcher has none that can be trusted. */
wefft_status launcher_local_rank(const struct communicator *node, struct local_rank *local);

#endif
