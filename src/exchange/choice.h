/* Choosing the method for each pair of ranks. */
#ifndef WEFFT_EXCHANGE_CHOICE_H
#define WEFFT_EXCHANGE_CHOICE_H

#include "exchange/settings.h"
#include "exchange/transport.h"

/* Collective. All links start out staged. The other methods are proven in turn, the usually fastest
 * first. Between GPUs they are also timed, unless the settings decide. */
wefft_status choice_of_methods(struct transport *transport, const struct settings *settings);

#endif
