/* All ranks order their chunks by the same key. The unfinished chunk with the least key is then in
 * the oldest segment of both its sender and its receiver, so bounded rings cannot deadlock. That
 * needs each chunk to finish whatever becomes of the others in its segment, which holds only for
 * messages. */
#include "plan/schedule/traffic.h"

#include <stdlib.h>

#include "base/integer.h"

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
    chunk.message_bytes = link.off_node ? min64(most, network->packet_bytes) : most;
    chunk.bytes = chunk.message_bytes * min64(MOST_MESSAGES, most / chunk.message_bytes);
    return chunk;
}

static bool is_pulled(enum method method)
{
    return method == METHOD_COPIES || method == METHOD_SHARED;
}

/* A chunk that is pulled takes a notice that it is ready, and one back that it has been taken. */
int64_t traffic_count_messages(const struct network *network, const struct alltoall *alltoall)
{
    int64_t count = 0;
    EACH (const struct send, send, alltoall->sends)
        count += ceil_div(send->bytes, chunk_for(network, send->peer, send->bytes).message_bytes);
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
    chunk.piece = piece;
    for (int64_t first = 0; first < send.bytes; first += whole, chunk.round++) {
        chunk.offset = send.offset + first;
        chunk.bytes = min64(whole, send.bytes - first);
        chunk.passes = send.passes + (size_t)((first + chunk.bytes - 1) / send.pass_bytes);
        TRY(APPEND(traffic->lanes[method_is_staged(chunk.method)][direction].chunks, chunk));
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

/* Adds a segment to the one before it, on either side, if it can. */
static bool merge(const struct lane *lane, struct segment *last, const struct segment *next,
                  int64_t most_bytes)
{
    if (is_pulled(lane->chunks.at[last->first].method) ||
        is_pulled(lane->chunks.at[next->first].method) ||
        (next->offset != last->offset + last->bytes &&
         next->offset + next->bytes != last->offset) ||
        last->bytes + next->bytes > most_bytes || last->messages + next->messages > MOST_MESSAGES)
        return false;
    last->count++;
    last->passes = next->passes > last->passes ? next->passes : last->passes;
    last->offset = min64(last->offset, next->offset);
    last->bytes += next->bytes;
    last->messages += next->messages;
    return true;
}

/* Segments take their bytes from the ring in turn. One that would pass its end starts over. */
static void allot_ring(struct lane *lane, int64_t ring_bytes)
{
    enum { ALIGNMENT = 256 };
    int64_t head = 0;
    for (size_t i = 0; i < lane->segments.count; i++) {
        struct segment *segment = &lane->segments.at[i];
        segment->ring_offset = head + segment->bytes <= ring_bytes ? head : 0;
        head = round_up(segment->ring_offset + segment->bytes, ALIGNMENT);
        for (segment->after = i; segment->after > 0 && i - segment->after < MOST_SEGMENTS - 1;
             segment->after--) {
            const struct segment *earlier = &lane->segments.at[segment->after - 1];
            if (earlier->ring_offset < head &&
                segment->ring_offset < earlier->ring_offset + earlier->bytes)
                break;
        }
    }
}

static wefft_status gather_segments(struct lane *lane, int64_t most_bytes)
{
    if (!lane->chunks.at) return WEFFT_OK;
    qsort(lane->chunks.at, lane->chunks.count, sizeof(struct chunk), compare_chunks);
    for (size_t i = 0; i < lane->chunks.count; i++) {
        const struct chunk *chunk = &lane->chunks.at[i];
        const struct segment segment = {.first = i,
                                        .count = 1,
                                        .passes = chunk->passes,
                                        .offset = chunk->offset,
                                        .bytes = chunk->bytes,
                                        .messages = ceil_div(chunk->bytes, chunk->message_bytes)};
        if (i == 0 || !merge(lane, LAST(lane->segments), &segment, most_bytes))
            TRY(APPEND(lane->segments, segment));
    }
    allot_ring(lane, RING_CHUNKS * most_bytes);
    return WEFFT_OK;
}

wefft_status traffic_plan(const struct network *network, const struct alltoall *alltoall,
                          struct traffic *traffic)
{
    for (size_t i = 0; i < alltoall->sends.count; i++)
        TRY(cut_piece(network, LANE_OUT, alltoall->sends.at[i], i, traffic));
    for (size_t i = 0; i < alltoall->receives.count; i++) {
        const struct receive *receive = &alltoall->receives.at[i];
        const struct send piece = {receive->peer, receive->offset, receive->bytes, 0, INT64_MAX};
        TRY(cut_piece(network, LANE_IN, piece, i, traffic));
    }
    for (int lane = 0; lane < 4; lane++)
        TRY(gather_segments(&traffic->lanes[lane / 2][lane % 2],
                            most_segment_bytes(network, lane / 2)));
    return WEFFT_OK;
}

void traffic_free(struct traffic *traffic)
{
    for (int lane = 0; lane < 4; lane++) {
        free(traffic->lanes[lane / 2][lane % 2].chunks.at);
        free(traffic->lanes[lane / 2][lane % 2].segments.at);
    }
}
