/* Finding the routes of a transport. */
#ifndef WEFFT_EXCHANGE_ROUTES_H
#define WEFFT_EXCHANGE_ROUTES_H

#include "exchange/transport.h"

/* Collective. Finds and proves the routes of a transport whose device and communicators are set.
 * Close it even if this fails. */
wefft_status routes_open(struct transport *transport);
void routes_close(struct transport *transport);

wefft_route routes_route(const struct transport *transport, int rank);

/* How data travels on that route, in words. */
const char *routes_method(const struct transport *transport, int rank);

/* All that the transport knows of its machine. */
wefft_machine routes_machine(const struct transport *transport);

#endif
