/* The routes from this rank to all others. */
#ifndef WEFFT_EXCHANGE_FABRIC_H
#define WEFFT_EXCHANGE_FABRIC_H

#include "device/device.h"
#include "device/ring.h"
#include "exchange/descriptors.h"

/* Another rank of this node, or this one. */
struct neighbour {
    int rank; /* in the whole team */
    wefft_route route;
    struct pinned ring; /* the one that it sends from, if the route is shared */
};

/* What a rank tells its node about a buffer. */
struct notice {
    int64_t value, offset;
};

/* A buffer that direct peers can store into. All ranks number these alike. */
struct peer_buffer {
    int64_t number;
    struct memory *own;
    struct memory
        *peer[MAX_DIRECT]; /* the buffers that the direct peers created in the same call */
};

struct fabric {
    struct device *device;
    struct team all, node;
    uint8_t *slots; /* as in struct site */

    /* One of each for every rank of the node. */
    struct neighbour *neighbours;
    struct notice *notices;
    struct sockets sockets;

    /* The direct route. */
    bool shares_memory; /* whether this rank has a direct peer */
    bool node_has_direct;
    LIST(struct peer_buffer) buffers;
    int64_t buffers_made;

    /* The staged routes. */
    struct pinned outgoing, incoming;
    struct queue *downloads, *uploads;
};

/* NULL if `rank` is on another node. */
const struct neighbour *fabric_neighbour(const struct fabric *fabric, int rank);

wefft_route fabric_route(const struct fabric *fabric, int rank);

/* Takes a rank of the node. */
static inline bool fabric_is_direct_peer(const struct fabric *fabric, int neighbour)
{
    return neighbour != fabric->node.rank &&
           fabric->neighbours[neighbour].route == WEFFT_ROUTE_DIRECT;
}

/* Collective over the node. Fills `notices`. */
wefft_status fabric_announce(struct fabric *fabric, struct notice notice);

/* Collective over the node. Each rank sets the `value` of a notice for each other, to say whether
 * `route` works towards it. Pairs that agree take that route. */
wefft_status fabric_settle_route(struct fabric *fabric, wefft_route route);

/* A word that differs for each pair of ranks, and for each round. */
static inline uint64_t test_pattern(int from, int to, int round)
{
    return UINT64_C(0x9e3779b97f4a7c15) *
           ((uint64_t)from << 40 | (uint64_t)to << 16 | (uint64_t)(round + 1));
}

#endif
