/* The routes from this rank to all others. */
#ifndef WEFFT_EXCHANGE_FABRIC_H
#define WEFFT_EXCHANGE_FABRIC_H

#include "device/device.h"
#include "device/ring.h"
#include "exchange/descriptors.h"
#include "plan/site.h"

/* Another rank of this node, or this one. */
struct neighbour {
    int rank;           /* in the whole team */
    struct pinned ring; /* the one that it sends from, if the route is shared */

    /* While the routes are chosen: the fastest way so far, its time and that of the latest trial,
     * which are 0 if untimed; and why the pair is not direct, if this rank knows. */
    enum way fastest;
    double seconds, latest;
    char obstacle[128];
};

/* What a rank tells its node about a buffer. */
struct notice {
    int64_t value, offset;
};

/* A buffer that other ranks and MPI can reach. All ranks number these alike. */
struct peer_buffer {
    int64_t number;
    struct memory *own;
    char *address; /* of `own`, if messages go by address */

    /* The buffers that the direct peers created in the same call: those that this rank stores into,
     * and those that `cuda` has mapped, which are this rank's and those that it copies from. */
    struct memory *peer[MAX_DIRECT], *mapped[MAX_DIRECT];
};

struct fabric {
    struct device *device;
    struct team all, node;
    struct network network;
    struct site site; /* without a config */

    /* One of each for every rank of the node. */
    struct neighbour *neighbours;
    struct notice *notices;
    struct sockets sockets;

    /* Buffers. */
    struct sharing_id sharing;
    bool exports;         /* this rank's come from create_shared */
    bool node_shares;     /* some ranks of the node are direct peers, */
    bool node_stores;     /* and some of those store into each other's */
    struct runtime *cuda; /* beside OpenCL, to give them addresses; or NULL */
    LIST(struct peer_buffer) buffers;
    int64_t buffers_made;

    /* Messages. */
    struct pinned outgoing, incoming;
    struct queue *downloads, *uploads;
    struct flight *flights; /* room for the batches under way */
};

/* The place in the node of a rank that is there. */
int fabric_neighbour(const struct fabric *fabric, int rank);

/* These take a place in the node. A rank is no peer of its own. */
static inline struct link *fabric_link(const struct fabric *fabric, int neighbour)
{
    return &fabric->network.links[fabric->neighbours[neighbour].rank];
}

static inline bool fabric_takes(const struct fabric *fabric, int neighbour, enum way way)
{
    return neighbour != fabric->node.rank && fabric_link(fabric, neighbour)->way == way;
}

static inline bool fabric_is_direct_peer(const struct fabric *fabric, int neighbour)
{
    return fabric_takes(fabric, neighbour, WAY_STORES) ||
           fabric_takes(fabric, neighbour, WAY_COPIES);
}

/* Whether any other rank is reached in this way. */
bool fabric_uses(const struct fabric *fabric, enum way way);

/* These look only at the other nodes' ranks, or only at this node's. */
bool fabric_stages(const struct fabric *fabric, bool off_node);
void fabric_replace_way(struct fabric *fabric, bool off_node, enum way old, enum way new);

/* Keeps the first reason why a neighbour is not direct. */
void fabric_note_obstacle(struct fabric *fabric, int neighbour, const char *reason);

/* Collective over the node. Fills `notices`. */
wefft_status fabric_announce(struct fabric *fabric, struct notice notice);

/* Collective over the node. Each rank sets the `value` of a notice for each other. Afterwards that
 * says whether both had set it. */
wefft_status fabric_confirm(struct fabric *fabric);

/* Opens `cuda`, unless it is open. From then on buffers are exported. */
wefft_status fabric_open_cuda(struct fabric *fabric);

/* A word that differs for each pair of ranks, and for each round. */
static inline uint64_t test_pattern(int from, int to, int round)
{
    return UINT64_C(0x9e3779b97f4a7c15) *
           ((uint64_t)from << 40 | (uint64_t)to << 16 | (uint64_t)(round + 1));
}

#endif
