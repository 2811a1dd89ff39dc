/* An exchange in place. In round k of K, every pair of ranks swaps the k-th of K equal chunks of
 * each of their pieces. So however uneven the boxes are, what a rank holds goes from its old box
 * to its new one in equal steps, and never passes the larger of the two.
 *
 * Chunks are gathered into a send buffer in the scratch, and arrive in a receive buffer beside it.
 * They cannot go to their final place yet, because values that are still to leave may lie there.
 * So the new box is cut into pages. When a page gets its first value, it takes a slot of the buffer
 * that is empty by then, or else a spare one in the scratch. At the end, a line swap sorts them. */
#include "plan/inplace/swap.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "plan/inplace/lines.h"
#include "plan/schedule/tables.h"
#include "problem/peers.h"

enum { MOST_ROUNDS = 512 };

/* A piece at one of its ends. */
struct stream {
    int peer;
    struct region region; /* in values */
    int64_t values;
    int64_t parked; /* the address of its chunks in the scratch */
    int64_t target; /* the same at a direct peer that receives it */
};

struct streams {
    LIST(struct stream) list;
    int64_t values, end; /* of them all, and of their chunks */
};

/* The pieces that `rank` gives or gets, with chunks from address `parked` on. Those of one pair of
 * ranks come in the same order at both ends. */
static wefft_status list_streams(const struct swap *swap, int rank, bool gives, int64_t parked,
                                 struct streams *streams)
{
    struct box mine[MAX_BOXES], theirs[MAX_BOXES];
    const int my_count = layout_boxes(gives ? swap->from : swap->to, rank, mine);
    *streams = (struct streams){.end = parked};
    const struct peers peers =
        peers_of(gives ? swap->to : swap->from, swap->context->ranks, mine, my_count);
    EACH_PEER (peer, peers) {
        const int their_count = layout_boxes(gives ? swap->to : swap->from, peer, theirs);
        for (int pair = 0; pair < my_count * their_count; pair++) {
            const struct box part =
                gives ? box_within(&mine[pair / their_count], &theirs[pair % their_count])
                      : box_within(&mine[pair % my_count], &theirs[pair / my_count]);
            const struct stream stream = {.peer = peer,
                                          .region = box_region(&part, swap->to->storage.order, 1),
                                          .values = box_volume(&part),
                                          .parked = streams->end};
            if (stream.values == 0) continue;
            TRY(APPEND(streams->list, stream));
            streams->values += stream.values;
            if (!gives || peer != rank) streams->end += ceil_div(stream.values, swap->rounds);
        }
    }
    return WEFFT_OK;
}

/* The chunks take three quarters of the scratch, and the spare slots the rest. */
int64_t swap_rounds(int64_t values, int64_t scratch)
{
    return min64(MOST_ROUNDS, max64(1, ceil_div(values, max64(1, scratch * 3 / 4))));
}

wefft_status swap_count_runs(const struct swap *swap, int rank, int64_t *runs)
{
    wefft_status status = WEFFT_OK;
    *runs = 0;
    for (int gives = 0; gives < 2 && status == WEFFT_OK; gives++) {
        struct streams streams;
        status = list_streams(swap, rank, gives, SCRATCH, &streams);
        EACH (const struct stream, stream, streams.list)
            *runs += stream->values / stream->region.count[0];
        free(streams.list.at);
    }
    return status;
}

struct exchange {
    struct in_place *in_place;
    const struct swap *swap;
    struct streams in, out;
    struct slots slots; /* the first spare is for the last page, if that is not a whole one */
    int64_t pages;      /* whole ones, of the new box */
    int64_t *slot_of;   /* for each page */
};

/* ---- Chunks, as runs that each lie within one page ---- */

struct run {
    int64_t first, end;     /* of the chunk, in its stream */
    int64_t address, width; /* in the box */
    int64_t parked;
};

static struct run open_chunk(const struct exchange *exchange, const struct stream *stream,
                             int64_t round)
{
    const int64_t rounds = exchange->swap->rounds;
    return (struct run){.first = round * stream->values / rounds,
                        .end = (round + 1) * stream->values / rounds,
                        .parked = stream->parked};
}

static bool next_run(const struct exchange *exchange, const struct stream *stream, struct run *run)
{
    const struct region *region = &stream->region;
    const int64_t page = exchange->slots.width;
    run->first += run->width;
    run->parked += run->width;
    run->address = region->offset;
    int64_t rest = run->first;
    for (int level = 0; level < region->levels; rest /= region->count[level++])
        run->address += rest % region->count[level] * region->stride[level];
    run->width = min64(min64(run->end - run->first, page - run->address % page),
                       region->count[0] - run->first % region->count[0]);
    return run->width > 0;
}

#define EACH_RUN(run, streams, round)                              \
    EACH (const struct stream, stream, (streams).list)             \
        for (struct run run = open_chunk(exchange, stream, round); \
             next_run(exchange, stream, &run);)

/* ---- Pages ---- */

/* The first flag from `first` on that is set, or `end`. */
static int64_t next_set(const char *flags, int64_t first, int64_t end)
{
    const char *found = memchr(flags + first, 1, (size_t)(end - first));
    return found ? found - flags : end;
}

/* Plays the rounds through, and returns whether every page finds a slot. Neighbouring pages get
 * neighbouring slots, to keep the moves few. `held` counts the values in each slot. */
static bool find_slots(const struct exchange *exchange, int64_t *held, char *empty, char *wants)
{
    const struct slots *slots = &exchange->slots;
    const int64_t width = slots->width, own = slots->count - slots->spares, pages = exchange->pages;
    int64_t *slot_of = exchange->slot_of, spares_taken = 1;
    for (int64_t i = 0; i <= own; i++) {
        held[i] = max64(0, min64(width, exchange->out.values - i * width));
        empty[i] = (char)(held[i] == 0);
        slot_of[i] = i < pages ? NO_SLOT : 0;
    }
    for (int64_t round = 0; round < exchange->swap->rounds; round++) {
        EACH_RUN (run, exchange->out, round)
            empty[run.address / width] = (char)((held[run.address / width] -= run.width) == 0);
        EACH_RUN (run, exchange->in, round)
            wants[run.address / width] = (char)(slot_of[run.address / width] == NO_SLOT);
        for (int64_t page = 0, i = 0; (page = next_set(wants, page, pages)) < pages;) {
            i = next_set(empty, i, own);
            empty[i] = wants[page] = 0;
            slot_of[page] = i < own ? slots->spares + i : spares_taken++;
        }
    }
    return spares_taken <= slots->spares;
}

/* A stream leaves a page half empty where it starts and where it has got to. So a few spares for
 * each nearly always do, and if not, smaller pages waste less. */
static wefft_status choose_pages(struct exchange *exchange)
{
    enum { MOST_PAGES = 1 << 24 };
    const int64_t capacity = max64(exchange->in.values, exchange->out.values);
    const int64_t streams = (int64_t)(exchange->in.list.count + exchange->out.list.count);
    const int64_t spare_values = min64(capacity, exchange->in_place->scratch / 4);
    bool found = false;
    for (int64_t width = floor_pow2(spare_values / (streams + 2)); !found; width /= 2) {
        if (width == 0 || capacity / width > MOST_PAGES)
            return FAIL(WEFFT_UNSUPPORTED, BUDGET_PIECES_OBSTACLE);
        const int64_t spares = max64(streams + 2, spare_values / width), own = capacity / width;
        exchange->slots = (struct slots){.count = spares + own,
                                         .width = width,
                                         .spares = spares,
                                         .spare_address = exchange->out.end,
                                         .cut_address = SCRATCH};
        exchange->pages = exchange->in.values / width;
        free(exchange->slot_of);
        exchange->slot_of = calloc(2 * (size_t)(own + 1), sizeof *exchange->slot_of + 1);
        if (!exchange->slot_of) return OUT_OF_HOST_MEMORY();
        char *flags = (char *)(exchange->slot_of + 2 * (own + 1));
        found = find_slots(exchange, exchange->slot_of + own + 1, flags, flags + own + 1);
    }
    return WEFFT_OK;
}

/* ---- Steps ---- */

/* Finds where this rank's streams to `peer`, which may be itself, arrive in that rank's scratch. */
static wefft_status find_targets(struct exchange *exchange, int peer)
{
    const int rank = exchange->swap->context->rank;
    struct streams theirs;
    const wefft_status status = list_streams(exchange->swap, peer, false, SCRATCH, &theirs);
    size_t next = 0;
    EACH (struct stream, ours, exchange->out.list) {
        if (ours->peer != peer) continue;
        while (next < theirs.list.count && theirs.list.at[next].peer != rank)
            next++;
        if (next == theirs.list.count) break; /* only if the list is incomplete */
        ours->target = theirs.list.at[next++].parked;
        if (peer == rank) ours->parked = ours->target;
    }
    free(theirs.list.at);
    return status;
}

static wefft_status add_alltoall(const struct exchange *exchange, int64_t round, int plane)
{
    struct in_place *in_place = exchange->in_place;
    const struct rank_context *context = exchange->swap->context;
    const int64_t size = in_place->value_bytes;
    TRY(in_place_add_step(in_place, STEP_START, plane));
    struct alltoall *alltoall = &LAST(in_place->schedule->steps)->alltoall;
    EACH (const struct stream, stream, exchange->out.list) {
        const struct run chunk = open_chunk(exchange, stream, round);
        const int64_t offset = (chunk.parked - SCRATCH) * size,
                      bytes = (chunk.end - chunk.first) * size;
        const struct send send = {stream->peer, offset, bytes, 0, bytes};
        const struct peer_copy peer_copy = {context->slots[stream->peer], offset,
                                            (stream->target - SCRATCH) * size, bytes};
        if (bytes == 0 || stream->peer == context->rank) continue;
        TRY(peer_copy.slot ? APPEND(alltoall->copies, peer_copy) : APPEND(alltoall->sends, send));
        if (peer_copy.slot) alltoall->direct_bytes += bytes;
    }
    EACH (const struct stream, stream, exchange->in.list) {
        const struct run chunk = open_chunk(exchange, stream, round);
        const int64_t bytes = (chunk.end - chunk.first) * size;
        const struct receive receive = {stream->peer, (chunk.parked - SCRATCH) * size, bytes};
        if (bytes > 0 && !context->slots[stream->peer]) TRY(APPEND(alltoall->receives, receive));
    }
    return schedule_add_wait(in_place->schedule);
}

static wefft_status add_round(const struct exchange *exchange, int64_t round, int plane)
{
    struct in_place *in_place = exchange->in_place;
    const int64_t width = exchange->slots.width;
    const int64_t tables =
        tables_shuffle_bytes(in_place->schedule) + exchange->pages * (int64_t)sizeof(slot_int);
    if (tables > in_place->budget.allowance) return FAIL(WEFFT_UNSUPPORTED, BUDGET_PIECES_OBSTACLE);
    TRY(in_place_add_step(in_place, STEP_MOVES, plane));
    EACH_RUN (run, exchange->out, round)
        TRY(in_place_move(in_place, run.address, run.parked, run.width));
    in_place_close_moves(in_place);

    TRY(add_alltoall(exchange, round, plane));

    TRY(in_place_add_step(in_place, STEP_MOVES, plane));
    EACH_RUN (run, exchange->in, round) {
        const int64_t page = slot_address(&exchange->slots, exchange->slot_of[run.address / width]);
        TRY(in_place_move(in_place, run.parked, page + run.address % width, run.width));
    }
    in_place_close_moves(in_place);
    return WEFFT_OK;
}

static wefft_status sort_pages(const struct exchange *exchange, int plane)
{
    struct in_place *in_place = exchange->in_place;
    const struct slots *slots = &exchange->slots;
    struct line_swap swap = {.slots = *slots,
                             .rule = {.first = (slot_int)slots->spares,
                                      .count = (slot_int)exchange->pages,
                                      .origin = (slot_int)in_place->schedule->sources.count},
                             .repeats = 1,
                             .free_count = slots->spare_address - SCRATCH};
    for (int64_t page = 0; page < exchange->pages; page++) {
        const slot_int source = (slot_int)exchange->slot_of[page];
        TRY(APPEND(in_place->schedule->sources, source));
    }
    TRY(lines_add_steps(in_place, &swap, plane));

    const int64_t whole = exchange->pages * slots->width, rest = exchange->in.values - whole;
    TRY(in_place_add_step(in_place, STEP_MOVES, plane));
    if (rest > 0) TRY(in_place_move(in_place, slot_address(slots, 0), whole, rest));
    in_place_close_moves(in_place);
    return WEFFT_OK;
}

static wefft_status add_steps(struct exchange *exchange)
{
    struct in_place *in_place = exchange->in_place;
    const struct swap *swap = exchange->swap;
    const struct rank_context *context = swap->context;
    TRY(list_streams(swap, context->rank, false, SCRATCH, &exchange->in));
    TRY(list_streams(swap, context->rank, true, exchange->in.end, &exchange->out));
    for (int peer = 0; peer < context->ranks; peer++)
        if (context->slots[peer]) TRY(find_targets(exchange, peer));
    TRY(choose_pages(exchange));
    in_place_occupy(in_place,
                    exchange->out.end + 1); /* even an idle rank shows its peers a buffer */

    for (int plane = 0; plane < in_place->planes; plane++) {
        in_place_announce(in_place, "exchange in %d round%s", (int)swap->rounds,
                          swap->rounds > 1 ? "s" : "");
        for (int64_t round = 0; round < swap->rounds; round++)
            TRY(add_round(exchange, round, plane));
        in_place_announce(in_place, "sort pages");
        TRY(sort_pages(exchange, plane));
    }
    return WEFFT_OK;
}

wefft_status swap_add_steps(struct in_place *in_place, const struct swap *swap)
{
    struct exchange exchange = {.in_place = in_place, .swap = swap};
    const wefft_status status = add_steps(&exchange);
    free(exchange.in.list.at);
    free(exchange.out.list.at);
    free(exchange.slot_of);
    return status;
}
