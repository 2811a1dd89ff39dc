/* What the planner knows of the rank that it plans for. */
#ifndef WEFFT_PLAN_SCHEDULE_RANK_CONTEXT_H
#define WEFFT_PLAN_SCHEDULE_RANK_CONTEXT_H

#include "tuning/config.h"

/* In bytes per second. All ranks have the same. */
struct rates {
    double device;  /* of a copy, loads plus stores */
    double link;    /* from one rank; 0 if nothing travels that could overlap the passes */
    double near;    /* the same within a node, if `link` is that between nodes; else 0 */
    double latency; /* the seconds that a message costs */
};

/* Of the `seconds` that so many bytes take between nodes, those in which they keep the device busy.
 * A CPU rank's core also runs the network's protocol, which over TCP measures about six copies.
 */
static inline double seconds_on_device(bool cpu, double device_rate, double bytes, double seconds)
{
    return cpu ? fmin(seconds, 6 * 2 * bytes / device_rate) : 0;
}

struct rank_context {
    int rank, ranks;
    struct kernel_config config;

    /* For each rank, the `slot` through which a pass stores into its buffer. That is 0 for a rank
     * which is reached by messages. */
    const uint8_t *slots;

    /* A pass that stores into another GPU holds all multiprocessors while it waits for the link. So
     * a plan that overlaps leaves that to the copy engines, and takes these slots instead. NULL if
     * no rank of the job stores into another GPU. */
    const uint8_t *near_slots;
    struct rates rates;
    const struct network *network, *overlapping; /* the links, without overlap and with it */
    bool overlaps;                               /* the plan's exchanges overlap its passes */

    bool messages;   /* some ranks of the job use messages, each of which must arrive in one run */
    bool gpus_only;  /* no rank has a CPU device */
    bool by_address; /* this rank's messages are not staged, so they need memory that wefft owns */
    bool mixed;      /* the ranks differ in their `config` */

    int64_t longest_convolved; /* the least tile_longest_convolved of all ranks */
};

/* The context of a plan whose exchanges overlap its passes. */
static inline struct rank_context rank_context_overlapping(struct rank_context context)
{
    context.overlaps = true;
    if (!context.near_slots) return context;
    for (int rank = 0; rank < context.ranks; rank++)
        context.by_address |= context.slots[rank] != context.near_slots[rank];
    context.slots = context.near_slots;
    context.messages = true;
    return context;
}

#endif
