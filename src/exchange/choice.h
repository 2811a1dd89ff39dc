/* Choosing the way for each pair of ranks. */
#ifndef WEFFT_EXCHANGE_CHOICE_H
#define WEFFT_EXCHANGE_CHOICE_H

#include "exchange/fabric.h"
#include "exchange/settings.h"

/* Collective. All links start out staged. The other ways are proven in turn, the usually fastest
 * first. Between GPUs they are also timed, unless the settings decide. */
wefft_status choice_of_ways(struct fabric *fabric, const struct settings *settings);

#endif
