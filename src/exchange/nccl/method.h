/* Handing the buffers to NCCL, where it works. */
#ifndef WEFFT_EXCHANGE_NCCL_METHOD_H
#define WEFFT_EXCHANGE_NCCL_METHOD_H

#include "exchange/transport.h"

/* Collective. Loads NCCL and connects all ranks, or says why it cannot. */
wefft_status nccl_method_open(struct transport *transport);
void nccl_method_close(struct transport *transport);

#endif
