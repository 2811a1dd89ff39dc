/* The variables that steer the choice of routes. */
#ifndef WEFFT_EXCHANGE_SETTINGS_H
#define WEFFT_EXCHANGE_SETTINGS_H

#include "exchange/communicator.h"

enum { NOT_SET = -1 };

struct settings {
    int fastest;          /* the wefft_route that all ranks of the node allow */
    int route_is_set;     /* on any rank, so that no route is timed against another */
    int separate;         /* whether any of them has WEFFT_SEPARATE_GPUS=1 */
    int gpu_aware;        /* this rank's: 0, 1 or NOT_SET */
    int nccl;             /* 0 if any rank says so, else 1 if any does, else NOT_SET */
    int64_t packet_bytes; /* the least that any rank has set, or 0 */
};

/* Collective. */
wefft_status settings_read(const struct communicator *all, const struct communicator *node,
                           struct settings *settings);

#endif
