/* How the pieces of a step travel: cut into chunks, put in order, and gathered into batches, each
 * of which is one run of device memory. */
#ifndef WEFFT_PLAN_TRAFFIC_H
#define WEFFT_PLAN_TRAFFIC_H

#include "plan/schedule.h"

/* What carries the data. The first two are the direct route, and the last two the mpi route. */
enum way {
    WAY_STORES,   /* the sender's pass */
    WAY_COPIES,   /* the receiver's copy engine, from the sender's outbox */
    WAY_SHARED,   /* a download to the sender's ring, and an upload from there */
    WAY_POINTERS, /* MPI, from the outbox to the landing */
    WAY_STAGED    /* a download, MPI from ring to ring, and an upload */
};

static inline bool way_is_staged(enum way way)
{
    return way == WAY_SHARED || way == WAY_STAGED;
}

struct link {
    uint8_t way;
    bool off_node, other_gpu;
};

enum {
    CHUNK_BYTES = 4 << 20,      /* through the host */
    GPU_CHUNK_BYTES = 32 << 20, /* from GPU to GPU */
    RING_CHUNKS = 4,            /* so many chunks' worth of bytes are under way at once, */
    MOST_BATCHES = 16,          /* in at most so many batches, */
    MOST_MESSAGES = 256,        /* each of at most so many messages */
    LEAST_PACKET_BYTES = 1 << 10
};

/* One rank's view of the others. Both ends of a link must see it alike. */
struct network {
    int rank, ranks, node_ranks;
    struct link *links;   /* one for each rank */
    int64_t packet_bytes; /* of a message between nodes, at most */
    bool gpus_only;
};

/* A stretch of a send or of a receive. */
struct chunk {
    int64_t round; /* its place among the chunks of its piece */
    int distance;  /* from the sender up to the receiver, round the ring of ranks */
    size_t piece;

    int peer;
    enum way way;
    int64_t offset, bytes, message_bytes;
    size_t passes; /* that must be over before it leaves */
};

/* Chunks that follow each other in their order, and lie side by side on the device. */
struct batch {
    size_t first, count, passes;
    int64_t offset, bytes, messages;
    int64_t ring_offset;
    size_t after; /* so many batches must be over before this one has room */
};

struct lane {
    LIST(struct chunk) chunks;
    LIST(struct batch) batches;
};

enum { LANE_OUT, LANE_IN };

struct traffic {
    struct lane lanes[2][2]; /* by way_is_staged, and then by direction */
};

/* Free the traffic even if this fails. */
wefft_status traffic_plan(const struct network *network, const struct transport *transport,
                          struct traffic *traffic);
void traffic_free(struct traffic *traffic);

/* All that this rank would send, notices included. */
int64_t traffic_count_messages(const struct network *network, const struct transport *transport);

#endif
