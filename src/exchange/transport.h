/* The routes from this rank to all others. */
#ifndef WEFFT_EXCHANGE_TRANSPORT_H
#define WEFFT_EXCHANGE_TRANSPORT_H

#include "device/device.h"
#include "device/ring.h"
#include "exchange/descriptors.h"
#include "plan/schedule/rank_context.h"

/* Another rank of this node, or this one. */
struct neighbour {
    int rank;           /* in the whole communicator */
    struct pinned ring; /* the one that it sends from, if the route is shared */

    /* While the routes are chosen: the fastest method so far, its time and that of the latest
     * trial, which are 0 if untimed; and why the pair is not direct, if this rank knows. */
    enum method fastest;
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

struct transport {
    struct device *device;
    struct communicator all, node;
    struct network network;
    struct rank_context rank_context; /* without a config */

    /* For plans that overlap: the network with copy engines in place of stores into other GPUs,
     * their queue, and whether ranks of the node still store into each other's buffers then. */
    struct network overlapping;
    struct queue *copies;
    bool node_stores_nearby;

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
    struct request *requests; /* room for the segments under way */

    /* Queues that wait for other ranks. These say the same on all ranks of the job. */
    bool on_queue;       /* every pair is direct or takes NCCL, so that the hosts need not wait */
    char why_waits[200]; /* if not */
    struct queue *nccl_queue; /* NULL unless some pair takes NCCL */
    struct pinned flags;      /* the node's, if `on_queue` and `node_stores` */
    size_t barriers;          /* that have been enqueued on those, outside graphs */
    struct revocation *revocation;
};

/* The place in the node of a rank that is there. */
int transport_neighbour(const struct transport *transport, int rank);

/* These take a place in the node. A rank is no peer of its own. */
static inline struct link *transport_link(const struct transport *transport, int neighbour)
{
    return &transport->network.links[transport->neighbours[neighbour].rank];
}

static inline bool transport_takes(const struct transport *transport, int neighbour,
                                   enum method method)
{
    return neighbour != transport->node.rank &&
           transport_link(transport, neighbour)->method == method;
}

static inline bool transport_is_direct_peer(const struct transport *transport, int neighbour)
{
    return transport_takes(transport, neighbour, METHOD_STORES) ||
           transport_takes(transport, neighbour, METHOD_COPIES);
}

static inline const struct network *transport_network(const struct transport *transport,
                                                      bool overlaps)
{
    return overlaps ? &transport->overlapping : &transport->network;
}

/* The runtime in which buffers have addresses, if there is one. */
static inline struct runtime *transport_cuda(const struct transport *transport)
{
    return transport->cuda ? transport->cuda : transport->device->runtime;
}

/* Whether any other rank is reached in this method. */
bool transport_uses(const struct transport *transport, enum method method);

/* Whether some pair of this rank's moves its data from one address on a device to another. */
bool transport_needs_addresses(const struct transport *transport);

/* These look only at the other nodes' ranks, or only at this node's. */
bool transport_stages(const struct transport *transport, bool off_node);
void transport_replace_method(struct transport *transport, bool off_node, enum method old,
                              enum method new);

/* Keeps the first reason why a neighbour is not direct. */
void transport_note_obstacle(struct transport *transport, int neighbour, const char *reason);

/* Collective over the node. Fills `notices`. */
wefft_status transport_announce(struct transport *transport, struct notice notice);

/* Collective over the node. Each rank sets the `value` of a notice for each other. Afterwards that
 * says whether both had set it. */
wefft_status transport_confirm(struct transport *transport);

/* Opens `cuda`, unless it is open. From then on buffers are exported. */
wefft_status transport_open_cuda(struct transport *transport);

/* A word that differs for each pair of ranks, and for each round. */
static inline uint64_t test_pattern(int from, int to, int round)
{
    return UINT64_C(0x9e3779b97f4a7c15) *
           ((uint64_t)from << 40 | (uint64_t)to << 16 | (uint64_t)(round + 1));
}

#endif
