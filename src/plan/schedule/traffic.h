/* How the pieces of a schedule travel: cut into chunks, put in order, and gathered into segments,
 * each of which is one run of device memory. */
#ifndef WEFFT_PLAN_SCHEDULE_TRAFFIC_H
#define WEFFT_PLAN_SCHEDULE_TRAFFIC_H

#include "plan/schedule/rank_context.h"
#include "plan/schedule/schedule.h"

/* What carries the data. The first two are the direct route, and the last three the mpi route. */
enum method {
    METHOD_STORES,   /* the sender's pass */
    METHOD_COPIES,   /* a copy engine, from the send buffer to the target */
    METHOD_SHARED,   /* a download to the sender's ring, and an upload from there */
    METHOD_NCCL,     /* NCCL, from the send buffer to the target */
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

/* Those of today's machines: a GPU such as the H100 or one core of a CPU, and NVLink, PCIe or a
 * network card for each rank. */
struct rates rates_typical(bool cpu, struct link link);

enum {
    CHUNK_BYTES = 4 << 20,      /* through the host */
    GPU_CHUNK_BYTES = 32 << 20, /* from GPU to GPU */
    RING_CHUNKS = 4,            /* so many chunks' worth of bytes are under way at once, */
    MOST_SEGMENTS = 64,         /* in at most so many segments, */
    MOST_MESSAGES = 256,        /* each of at most so many messages */
    LEAST_PACKET_BYTES = 1 << 10
};

/* One rank's view of the others. Both ends of a link must see it alike. */
struct network {
    int rank, ranks, node_ranks;
    struct link *links;   /* one for each rank */
    int64_t packet_bytes; /* of a message between nodes, at most */
    bool gpus_only;
    bool overlaps; /* this view is for plans whose exchanges overlap their passes */
};

/* Makes the view of a plan that overlaps, in which copy engines replace the stores into other GPUs.
 * Its `links` and the `near_slots` must have room for all ranks. Returns whether any link differs.
 */
bool network_for_overlap(const struct network *network, const uint8_t *slots,
                         struct network *overlapping, uint8_t *near_slots);

/* A stretch of a send or of a receive. */
struct chunk {
    int64_t round; /* its place among the chunks of its piece */
    int distance;  /* from the sender up to the receiver, round the ring of ranks */
    size_t piece;

    int peer;
    enum method method;
    bool incoming;
    int64_t offset, bytes, message_bytes;
    int64_t target; /* see exchange/direct/pushes.h */
    size_t passes;  /* that must be over before it leaves */

    /* MPI sends packets without asking, and the receiver's MPI keeps them until they are wanted. So
     * a chunk's first message is synchronous, and its completion is the chunk's receipt. In a plan
     * that overlaps it is an empty one, so that the data is free before the receipt has come. */
    bool empty_message;
};

/* Chunks that follow each other in their order, and lie side by side on the device. For NCCL, all
 * chunks of one round. */
struct segment {
    size_t start; /* the number of its STEP_START among the schedule's */
    size_t first, count, passes;
    int64_t offset, bytes, messages;
    int64_t ring_offset;
    size_t after;     /* so many segments must be over before this one has room, */
    size_t receipted; /* and so many must have their receipts */
};

struct lane {
    LIST(struct chunk) chunks;
    LIST(struct segment) segments;
};

/* Each kind of link has lanes of its own, so that a slow one does not hold up the others. NCCL
 * takes a round's sends and receives together, so its LANE_OUT has both. */
enum { LANE_IN_NODE, LANE_OFF_NODE, LANE_STAGED, LANE_NCCL, LANE_KINDS };
enum { LANE_OUT, LANE_IN };

struct traffic {
    struct lane lanes[LANE_KINDS][2]; /* by kind, and then by direction */
    size_t starts;
};

/* Appends the pieces of the next start. Free the traffic even if this fails. */
wefft_status traffic_add(const struct network *network, const struct alltoall *alltoall,
                         struct traffic *traffic);
void traffic_free(struct traffic *traffic);

/* All that this rank would send, notices included. */
int64_t traffic_count_messages(const struct network *network, const struct alltoall *alltoall);

#endif
