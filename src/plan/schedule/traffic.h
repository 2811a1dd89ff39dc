/* How the pieces of a step travel: cut into chunks, put in order, and gathered into segments, each
 * of which is one run of device memory. */
#ifndef WEFFT_PLAN_SCHEDULE_TRAFFIC_H
#define WEFFT_PLAN_SCHEDULE_TRAFFIC_H

#include "plan/schedule/schedule.h"

/* What carries the data. The first two are the direct route, and the last two the mpi route. */
enum method {
    METHOD_STORES,   /* the sender's pass */
    METHOD_COPIES,   /* the receiver's copy engine, from the sender's send buffer */
    METHOD_SHARED,   /* a download to the sender's ring, and an upload from there */
    METHOD_POINTERS, /* MPI, from the send buffer to the target */
    METHOD_STAGED    /* a download, MPI from ring to ring, and an upload */
};

static inline bool method_is_staged(enum method method)
{
    return method == METHOD_SHARED || method == METHOD_STAGED;
}

struct link {
    uint8_t method;
    bool off_node, other_gpu;
};

enum {
    CHUNK_BYTES = 4 << 20,      /* through the host */
    GPU_CHUNK_BYTES = 32 << 20, /* from GPU to GPU */
    RING_CHUNKS = 4,            /* so many chunks' worth of bytes are under way at once, */
    MOST_SEGMENTS = 16,         /* in at most so many segments, */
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
    enum method method;
    int64_t offset, bytes, message_bytes;
    size_t passes; /* that must be over before it leaves */
};

/* Chunks that follow each other in their order, and lie side by side on the device. */
struct segment {
    size_t first, count, passes;
    int64_t offset, bytes, messages;
    int64_t ring_offset;
    size_t after; /* so many segments must be over before this one has room */
};

struct lane {
    LIST(struct chunk) chunks;
    LIST(struct segment) segments;
};

enum { LANE_OUT, LANE_IN };

struct traffic {
    struct lane lanes[2][2]; /* by method_is_staged, and then by direction */
};

/* Free the traffic even if this fails. */
wefft_status traffic_plan(const struct network *network, const struct alltoall *alltoall,
                          struct traffic *traffic);
void traffic_free(struct traffic *traffic);

/* All that this rank would send, notices included. */
int64_t traffic_count_messages(const struct network *network, const struct alltoall *alltoall);

#endif
