/* What the methods through the host need: a ring and a queue for each direction. */
#ifndef WEFFT_EXCHANGE_RINGS_H
#define WEFFT_EXCHANGE_RINGS_H

#include "exchange/transport.h"

/* Collective. Opens what is not yet open. */
wefft_status rings_open(struct transport *transport);
void rings_close(struct transport *transport);

#endif
