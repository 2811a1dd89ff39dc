/* All ranks order their chunks by the same key, which begins with the number of the start. The
 * unfinished chunk with the least key is then in the oldest segment of both its sender and its
 * receiver, so bounded rings cannot deadlock. That needs each chunk to finish whatever becomes of
 * the others in its segment, which holds only for messages. */
#include "plan/schedule/traffic.h"

#include <stdlib.h>

#include "base/integer.h"

struct rates rates_typical(bool cpu, struct link link)
{
    const double nvlink = 370e9, bus = 25e9, core = 16e9;
    const bool on_bus = link.off_node || method_is_staged((enum method)link.method);
    return (struct rates){cpu ? core : 3e12,
                          cpu      ? core / 2
                          : on_bus ? bus
                                   : nvlink,
                          .latency = 1e-6};
}

bool network_for_overlap(const struct network *network, const uint8_t *slots,
                         struct network *overlapping, uint8_t *near_slots)
{
    struct link *links = overlapping->links;
    bool any = false;
    *overlapping = *network;
    overlapping->links = links;
    overlapping->overlaps = true;
    for (int rank = 0; rank < network->ranks; rank++) {
        links[rank] = network->links[rank];
        const bool copies = links[rank].method == METHOD_STORES && links[rank].other_gpu;
        near_slots[rank] = copies ? 0 : slots[rank];
        if (copies) links[rank].method = METHOD_COPIES;
        any |= copies;
    }
    return any;
}

static int64_t most_segment_bytes(const struct network *network, bool staged)
{
    return !staged && network->gpus_only ? GPU_CHUNK_BYTES : CHUNK_BYTES;
}

/* A whole chunk of a piece of this size. Many small pieces from a node's rings would take an upload
 * each, so they come as messages, into one ring. */
static struct chunk chunk_for(const struct network *network, int peer, int64_t bytes)
{
    enum { FEW_RANKS = 4, SMALL_BYTES = 256 << 10 };
    const struct link link = network->links[peer];
    struct chunk chunk = {.peer = peer, .method = (enum method)link.method};
    if (chunk.method == METHOD_SHARED && network->node_ranks > FEW_RANKS && bytes < SMALL_BYTES)
        chunk.method = METHOD_STAGED;
    const int64_t most = most_segment_bytes(network, method_is_staged(chunk.method));
    const bool packets = link.off_node && chunk.method != METHOD_NCCL;
    chunk.message_bytes = packets ? min64(most, network->packet_bytes) : most;
    chunk.bytes = chunk.message_bytes * min64(MOST_MESSAGES - 1, most / chunk.message_bytes);
    return chunk;
}

static bool is_pulled(enum method method)
{
    return method == METHOD_COPIES || method == METHOD_SHARED;
}

static bool has_empty_message(const struct network *network, struct chunk chunk, int64_t bytes)
{
    return network->overlaps && bytes > chunk.message_bytes;
}

/* A chunk that is pulled takes a notice that it is ready, and one back that it has been taken. */
int64_t traffic_count_messages(const struct network *network, const struct alltoall *alltoall)
{
    int64_t count = 0;
    EACH (const struct send, send, alltoall->sends) {
        const struct chunk chunk = chunk_for(network, send->peer, send->bytes);
        count += ceil_div(send->bytes, chunk.message_bytes) +
                 send->bytes / chunk.bytes * has_empty_message(network, chunk, chunk.bytes) +
                 has_empty_message(network, chunk, send->bytes % chunk.bytes);
    }
    EACH (const struct receive, receive, alltoall->receives) {
        const struct chunk chunk = chunk_for(network, receive->peer, receive->bytes);
        if (is_pulled(chunk.method)) count += ceil_div(receive->bytes, chunk.bytes);
    }
    return count;
}

/* ---- Chunks ---- */

/* A receive is taken for a send that needs no pass. */
static wefft_status cut_piece(const struct network *network, int direction, struct send send,
                              size_t piece, struct traffic *traffic)
{
    struct chunk chunk = chunk_for(network, send.peer, send.bytes);
    const int64_t whole = chunk.bytes;
    const int ahead = send.peer - network->rank;
    chunk.distance = (network->ranks + (direction == LANE_OUT ? ahead : -ahead)) % network->ranks;
    const int kind = method_is_staged(chunk.method)       ? LANE_STAGED
                     : chunk.method == METHOD_NCCL        ? LANE_NCCL
                     : network->links[send.peer].off_node ? LANE_OFF_NODE
                                                          : LANE_IN_NODE;
    struct lane *lane = &traffic->lanes[kind][kind == LANE_NCCL ? LANE_OUT : direction];
    chunk.piece = piece;
    chunk.incoming = direction == LANE_IN;
    for (int64_t first = 0; first < send.bytes; first += whole, chunk.round++) {
        chunk.offset = send.offset + first;
        chunk.bytes = min64(whole, send.bytes - first);
        chunk.empty_message = has_empty_message(network, chunk, chunk.bytes);
        chunk.passes = send.passes + (size_t)((first + chunk.bytes - 1) / send.pass_bytes);
        TRY(APPEND(lane->chunks, chunk));
    }
    return WEFFT_OK;
}

static int compare_chunks(const void *first, const void *second)
{
    const struct chunk *a = first, *b = second;
    if (a->round != b->round) return a->round < b->round ? -1 : 1;
    if (a->distance != b->distance) return a->distance - b->distance;
    return (a->piece > b->piece) - (a->piece < b->piece);
}

/* ---- Segments ---- */

static bool may_merge(const struct lane *lane, const struct segment *last,
                      const struct segment *next, int64_t most_bytes)
{
    const struct chunk *one = &lane->chunks.at[last->first], *other = &lane->chunks.at[next->first];
    if (one->method == METHOD_NCCL) return one->round == other->round;
    return !is_pulled(one->method) && !is_pulled(other->method) &&
           (next->offset == last->offset + last->bytes ||
            next->offset + next->bytes == last->offset) &&
           last->bytes + next->bytes <= most_bytes &&
           last->messages + next->messages <= MOST_MESSAGES;
}

static void merge(struct segment *last, const struct segment *next)
{
    last->count++;
    last->passes = next->passes > last->passes ? next->passes : last->passes;
    last->offset = min64(last->offset, next->offset);
    last->bytes += next->bytes;
    last->messages += next->messages;
}

/* Segments take their bytes from the ring in turn. One that would pass its end starts over.
 *
 * A receipt queues behind a ring of this rank's packets, and on its way back behind one of the
 * peer's. To keep the link busy, the sender may therefore run a few rings ahead of its receipts. */
static void allot_ring(struct lane *lane, size_t first, int64_t ring_bytes)
{
    enum { ALIGNMENT = 256, RINGS_AHEAD = 4 };
    for (size_t i = first; i < lane->segments.count; i++) {
        struct segment *segment = &lane->segments.at[i];
        int64_t head = i > 0 ? round_up(segment[-1].ring_offset + segment[-1].bytes, ALIGNMENT) : 0;
        segment->ring_offset = head + segment->bytes <= ring_bytes ? head : 0;
        head = round_up(segment->ring_offset + segment->bytes, ALIGNMENT);
        for (segment->after = i; segment->after > 0 && i - segment->after < MOST_SEGMENTS - 1;
             segment->after--) {
            const struct segment *earlier = &lane->segments.at[segment->after - 1];
            if (earlier->ring_offset < head &&
                segment->ring_offset < earlier->ring_offset + earlier->bytes)
                break;
        }
        segment->receipted = i;
        for (int ring = 0; ring < RINGS_AHEAD; ring++)
            segment->receipted = lane->segments.at[segment->receipted].after;
        if (i - segment->receipted >= MOST_SEGMENTS) segment->receipted = i + 1 - MOST_SEGMENTS;
    }
}

/* Takes the chunks that are in no segment yet. */
static wefft_status gather_segments(struct lane *lane, size_t start, int64_t most_bytes,
                                    bool has_ring)
{
    const size_t known = lane->segments.count;
    const size_t first = known > 0 ? LAST(lane->segments)->first + LAST(lane->segments)->count : 0;
    if (first == lane->chunks.count) return WEFFT_OK;
    qsort(lane->chunks.at + first, lane->chunks.count - first, sizeof(struct chunk),
          compare_chunks);
    for (size_t i = first; i < lane->chunks.count; i++) {
        const struct chunk *chunk = &lane->chunks.at[i];
        const struct segment segment = {start,
                                        .first = i,
                                        .count = 1,
                                        .passes = chunk->passes,
                                        .offset = chunk->offset,
                                        .bytes = chunk->bytes,
                                        .messages = ceil_div(chunk->bytes, chunk->message_bytes) +
                                                    chunk->empty_message};
        if (i > first && may_merge(lane, LAST(lane->segments), &segment, most_bytes))
            merge(LAST(lane->segments), &segment);
        else
            TRY(APPEND(lane->segments, segment));
    }
    allot_ring(lane, known, has_ring ? RING_CHUNKS * most_bytes : INT64_MAX);
    return WEFFT_OK;
}

wefft_status traffic_add(const struct network *network, const struct alltoall *alltoall,
                         struct traffic *traffic)
{
    for (size_t i = 0; i < alltoall->sends.count; i++)
        TRY(cut_piece(network, LANE_OUT, alltoall->sends.at[i], i, traffic));
    for (size_t i = 0; i < alltoall->receives.count; i++) {
        const struct receive *receive = &alltoall->receives.at[i];
        const struct send piece = {receive->peer, receive->offset, receive->bytes, 0, INT64_MAX};
        TRY(cut_piece(network, LANE_IN, piece, i, traffic));
    }

    /* Receives that need no staging are posted early, so that MPI need not keep their data. */
    for (int lane = 0; lane < 2 * LANE_KINDS; lane++) {
        const bool staged = lane / 2 == LANE_STAGED;
        const bool has_ring = staged || (lane % 2 == LANE_OUT && lane / 2 != LANE_NCCL);
        TRY(gather_segments(&traffic->lanes[lane / 2][lane % 2], traffic->starts,
                            most_segment_bytes(network, staged), has_ring));
    }
    traffic->starts++;
    return WEFFT_OK;
}

void traffic_free(struct traffic *traffic)
{
    for (int lane = 0; lane < 2 * LANE_KINDS; lane++) {
        free(traffic->lanes[lane / 2][lane % 2].chunks.at);
        free(traffic->lanes[lane / 2][lane % 2].segments.at);
    }
}
