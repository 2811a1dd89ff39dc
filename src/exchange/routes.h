/* Finding the routes of a fabric. */
#ifndef WEFFT_EXCHANGE_ROUTES_H
#define WEFFT_EXCHANGE_ROUTES_H

#include "exchange/fabric.h"

/* Collective. Finds and proves the routes of a fabric whose device and teams are set. Close it even
 * if this fails. */
wefft_status routes_open(struct fabric *fabric);
void routes_close(struct fabric *fabric);

wefft_route routes_route(const struct fabric *fabric, int rank);

/* How data travels on that route, in words. */
const char *routes_way(const struct fabric *fabric, int rank);

/* All that the fabric knows of its machine, which leaves out the rates. */
wefft_machine routes_machine(const struct fabric *fabric);

#endif
