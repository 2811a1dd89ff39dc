/* The rates from which the planner decides how far to split a transform. */
#ifndef WEFFT_EXCHANGE_RATES_H
#define WEFFT_EXCHANGE_RATES_H

#include "exchange/transport.h"

/* Collective. Sets the `rates` of the transport's context, once its routes are chosen. */
wefft_status rates_find(struct transport *transport);

#endif
