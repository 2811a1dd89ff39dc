/* Opening a communicator of NCCL's among all ranks. */
#ifndef WEFFT_EXCHANGE_NCCL_CONNECT_H
#define WEFFT_EXCHANGE_NCCL_CONNECT_H

#include "exchange/transport.h"
#include "runtime/cuda/nccl.h"

/* Collective. Fails on all ranks if it does on one, or if it takes too long. */
wefft_status nccl_connect(const struct transport *transport, struct nccl **nccl);

#endif
