/* Chunks, segments and rings, for random exchanges among all ranks of a machine on paper. */
#include <stdlib.h>

#include "base/integer.h"
#include "draw.h"
#include "plan/model/machine.h"

enum { MOST_RANKS = 12, STARTS = 2 /* which share the rings */ };

struct end {
    struct machine machine;
    struct alltoall alltoall;
    struct traffic traffic;
    size_t over[LANE_KINDS][2];   /* segments, by lane */
    bool *arrived[LANE_KINDS][2]; /* chunks */
};

static void open_end(wefft_machine given, int64_t bytes[MOST_RANKS][MOST_RANKS], struct end *end)
{
    *end = (struct end){0};
    ck_assert_int_eq(machine_open(&given, &end->machine), WEFFT_OK);
    struct send send = {0};
    struct receive receive = {0};
    for (int peer = 0; peer < given.ranks; peer++) {
        const int64_t out = bytes[given.rank][peer], in = bytes[peer][given.rank];
        if (end->machine.context.slots[peer]) continue;
        send = (struct send){peer, send.offset + send.bytes, out, 1, out};
        receive = (struct receive){peer, receive.offset + receive.bytes, in};
        ck_assert(out == 0 || APPEND(end->alltoall.sends, send) == WEFFT_OK);
        ck_assert(in == 0 || APPEND(end->alltoall.receives, receive) == WEFFT_OK);
    }
    end->machine.network.overlaps = given.ranks % 2;
    for (int start = 0; start < STARTS; start++)
        ck_assert_int_eq(traffic_add(&end->machine.network, &end->alltoall, &end->traffic),
                         WEFFT_OK);
    for (int i = 0; i < 2 * LANE_KINDS; i++)
        end->arrived[i / 2][i % 2] = calloc(end->traffic.lanes[i / 2][i % 2].chunks.count + 1, 1);
}

static void close_end(struct end *end)
{
    for (int i = 0; i < 2 * LANE_KINDS; i++)
        free(end->arrived[i / 2][i % 2]);
    traffic_free(&end->traffic);
    free(end->alltoall.sends.at);
    free(end->alltoall.receives.at);
    machine_close(&end->machine);
}

/* The segments that may be under way together have bytes of the ring to themselves. */
static void check_ring(const struct lane *lane, int64_t ring_bytes)
{
    for (size_t i = 0; i < lane->segments.count; i++) {
        const struct segment *segment = &lane->segments.at[i];
        int64_t bytes = 0;
        for (const struct chunk *chunk = &lane->chunks.at[segment->first];
             chunk < &lane->chunks.at[segment->first + segment->count]; chunk++) {
            ck_assert(chunk->offset >= segment->offset &&
                      chunk->offset + chunk->bytes <= segment->offset + segment->bytes);
            bytes += chunk->bytes;
        }
        ck_assert(bytes == segment->bytes && segment->messages <= MOST_MESSAGES);
        ck_assert(segment->ring_offset + bytes <= ring_bytes && i - segment->after < MOST_SEGMENTS);
        ck_assert(segment->receipted <= segment->after && i - segment->receipted < MOST_SEGMENTS);
        for (const struct segment *other = &lane->segments.at[segment->after]; other < segment;
             other++)
            ck_assert(other->ring_offset >= segment->ring_offset + bytes ||
                      other->ring_offset + other->bytes <= segment->ring_offset);
    }
}

/* The oldest chunk for `peer` that has not arrived, if its segment has room. */
static bool *waiting_chunk(struct end *end, int kind, int direction, int peer, struct chunk *found)
{
    const struct lane *lane = &end->traffic.lanes[kind][direction];
    bool *arrived = end->arrived[kind][direction];
    size_t *over = &end->over[kind][direction];
    for (size_t i = *over; i < lane->segments.count && lane->segments.at[i].after <= *over; i++) {
        const struct segment *segment = &lane->segments.at[i];
        bool all = true;
        for (size_t c = segment->first; c < segment->first + segment->count; c++) {
            *found = lane->chunks.at[c];
            if (!arrived[c] && found->peer == peer) return &arrived[c];
            all = all && arrived[c];
        }
        *over += all && i == *over;
    }
    return NULL;
}

/* Lets chunks meet until none can. Returns the messages that they stand for. */
static int64_t play(struct end *ends, int ranks)
{
    int64_t messages = 0;
    for (int idle = 0, i = 0; idle < 2 * LANE_KINDS * ranks * ranks; i++) {
        const int kind = i % LANE_KINDS, from = i / LANE_KINDS % ranks,
                  to = i / LANE_KINDS / ranks % ranks;
        struct chunk sent = {0}, received = {0};
        bool *out = waiting_chunk(&ends[from], kind, LANE_OUT, to, &sent);
        bool *in = waiting_chunk(&ends[to], kind, LANE_IN, from, &received);
        idle = out && in ? 0 : idle + 1;
        if (!out || !in) continue;
        ck_assert(sent.bytes == received.bytes && sent.message_bytes == received.message_bytes &&
                  sent.method == received.method && sent.empty_message == received.empty_message);
        *out = *in = true;
        messages += sent.method == METHOD_SHARED || sent.method == METHOD_COPIES
                        ? 2
                        : ceil_div(sent.bytes, sent.message_bytes) + sent.empty_message;
    }
    return messages;
}

START_TEST(every_chunk_arrives_through_bounded_rings)
{
    static struct end ends[MOST_RANKS];
    static int64_t bytes[MOST_RANKS][MOST_RANKS];
    for (int64_t turn = 0; turn < 200 * setting("TEST_EFFORT", 1); turn++) {
        wefft_machine given = {.ranks = (int)draw(2, MOST_RANKS),
                               .ranks_per_node = (int)draw(1, 7),
                               .route = (wefft_route)draw(WEFFT_ROUTE_DIRECT, WEFFT_ROUTE_MPI),
                               .packet_bytes = draw(LEAST_PACKET_BYTES, INT64_C(1) << draw(11, 26)),
                               .gpu_aware = toss(),
                               .peer_copies = toss()};
        const int64_t bits = draw(4, 25);
        int64_t modelled = 0;
        for (int i = 0; i < MOST_RANKS * MOST_RANKS; i++)
            bytes[i / MOST_RANKS][i % MOST_RANKS] = draw(0, INT64_C(1) << draw(bits - 4, bits));
        for (given.rank = 0; given.rank < given.ranks; given.rank++) {
            struct end *end = &ends[given.rank];
            open_end(given, bytes, end);
            modelled += STARTS * traffic_count_messages(&end->machine.network, &end->alltoall);
        }
        ck_assert_int_eq(play(ends, given.ranks), modelled);
        for (struct end *end = ends; end < ends + given.ranks; end++) {
            for (int i = 0; i < 2 * LANE_KINDS; i++) {
                const struct lane *lane = &end->traffic.lanes[i / 2][i % 2];
                ck_assert_uint_eq(end->over[i / 2][i % 2], lane->segments.count);
                const int64_t chunk = i / 2 == LANE_STAGED ? CHUNK_BYTES : GPU_CHUNK_BYTES;
                const bool has_ring = i / 2 == LANE_STAGED || i % 2 == LANE_OUT;
                check_ring(lane, has_ring ? RING_CHUNKS * chunk : INT64_MAX);
            }
            close_end(end);
        }
    }
}
END_TEST

/* The pieces of 1024^3 on 1,024 ranks. */
START_TEST(small_pieces_fill_the_ring)
{
    enum { RANKS = 1024, PIECE = 16 << 10 };
    struct end end = {0};
    ck_assert_int_eq(machine_open(&(wefft_machine){RANKS, .rank = 300}, &end.machine), WEFFT_OK);
    for (int peer = 0; peer < RANKS; peer++) {
        const struct receive receive = {peer, (int64_t)peer * PIECE, PIECE};
        ck_assert(peer == 300 || APPEND(end.alltoall.receives, receive) == WEFFT_OK);
    }
    ck_assert_int_eq(traffic_add(&end.machine.network, &end.alltoall, &end.traffic), WEFFT_OK);
    const struct lane *lane = &end.traffic.lanes[LANE_STAGED][LANE_IN];
    ck_assert_uint_eq(lane->segments.count, 5);
    ck_assert_uint_eq(LAST(lane->segments)->after, 0);
    close_end(&end);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_chunk_arrives_through_bounded_rings);
    tcase_add_test(tests, small_pieces_fill_the_ring);
}

int main(void)
{
    return run_tests("traffic", add_tests, true);
}
