#include "plan/builder/arrival.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "plan/pass/chain.h"
#include "plan/schedule/interleave.h"
#include "problem/peers.h"

static int only_axis(axis_set axes)
{
    return axes != 0 && (axes & (axes - 1)) == 0 ? bit_length(axes) - 1 : NO_AXIS;
}

/* Chooses an order in which each sender's piece is one run: the axis along which the senders differ
 * becomes the slowest. If that was the fastest, the axis that is being dealt out takes its place,
 * as the packing pass can transpose its tiles for free. Reals keep their fastest axis, since a
 * transform may read two as one complex value. A fold is always reordered: its pieces are too
 * uneven to unpack. */
struct layout arrival_reorder(const struct layout *from, const struct layout *to,
                              enum format format)
{
    const axis_set before = layout_whole_axes(from), after = layout_whole_axes(to);
    const int gathered = layout_is_folded(from) ? from->view.fold.rows : only_axis(after & ~before);
    const int *old = to->storage.order;
    if (gathered == NO_AXIS || gathered == TUPLE_AXIS || layout_is_folded(to)) return *to;
    int fastest = AXES - 1;
    while (old[fastest] != gathered && to->n[old[fastest]] == 1)
        fastest--;
    const bool turns = old[fastest] == gathered;
    if (turns && format == FORMAT_REAL && !layout_is_folded(from)) return *to;

    const int last = turns && !layout_is_folded(from) ? only_axis(before & ~after) : NO_AXIS;
    int order[AXES] = {gathered, [AXES - 2] = last, TUPLE_AXIS}, count = 1;
    for (int place = 0; place < AXES - 1; place++)
        if (old[place] != gathered && old[place] != last) order[count++] = old[place];
    return layout_packed(*to, order);
}

/* ---- The pieces, in the order in which they are listed and packed ---- */

struct arrivals {
    const struct reshape *reshape;
    struct box own[MAX_BOXES], theirs[MAX_BOXES];
    int own_count, pairs, pair;
    struct peers senders;

    int peer;
    struct box piece;      /* at its place in the box, */
    int64_t first, volume; /* and among the packed pieces */
};

static struct arrivals own_arrivals(const struct reshape *reshape)
{
    struct arrivals arrivals = {.reshape = reshape, .peer = -1};
    arrivals.own_count = layout_boxes(reshape->to, reshape->context->rank, arrivals.own);
    arrivals.senders =
        peers_of(&reshape->from, reshape->context->ranks, arrivals.own, arrivals.own_count);
    return arrivals;
}

static bool next_arrival(struct arrivals *at)
{
    at->first += at->volume;
    for (at->volume = 0; at->volume == 0; at->pair++) {
        while (at->pair == at->pairs) {
            at->peer = peers_next(&at->senders, at->peer + 1);
            if (at->peer == at->senders.ranks) return false;
            at->pairs = at->own_count * layout_boxes(&at->reshape->from, at->peer, at->theirs);
            at->pair = 0;
        }
        const struct box *own = &at->own[at->pair % at->own_count],
                         *theirs = &at->theirs[at->pair / at->own_count];
        at->volume = box_overlap(own, theirs);
        if (at->volume > 0) at->piece = box_ascending(box_within(own, theirs));
    }
    return true;
}

static int64_t received_bytes(const struct reshape *reshape, int rank)
{
    const struct box box = layout_box(reshape->to, rank);
    return box_volume(&box) * reshape_element_bytes(reshape);
}

/* The boxes of the direct peers, if any of them may have to unpack. */
struct receivers {
    LIST(struct box) boxes;
    LIST(int) ranks;
    int undecided; /* the ranks that have a box, and are not yet known to unpack */
};

static wefft_status list_receivers(struct reshape *reshape, struct receivers *receivers)
{
    const struct rank_context *context = reshape->context;
    struct box own[MAX_BOXES];
    int64_t start = 0;
    for (int rank = 0; rank < context->ranks; rank++) {
        if (!context->slots[rank]) continue;
        struct packing *packing = &reshape->packing[arrival_place(reshape, rank)];
        const int count = context->messages ? layout_boxes(reshape->to, rank, own) : 0;
        if (rank % layout_split_count(reshape->to) == 0) start = 0;
        packing->packed =
            context->messages && (reshape->into_caller || reshape->to->storage.sparse_split);
        packing->first = start / reshape_element_bytes(reshape);
        start += interleave_pitch(received_bytes(reshape, rank));
        receivers->undecided += count > 0 && !packing->packed;
        for (int i = 0; i < count; i++) {
            TRY(APPEND(receivers->boxes, own[i]));
            TRY(APPEND(receivers->ranks, rank));
        }
    }
    return WEFFT_OK;
}

/* Looks at the pieces of one box of a sender. `ahead` counts, by arrival_place, the elements that
 * are packed before this rank's. */
static void survey_source(struct reshape *reshape, struct receivers *receivers, int sender,
                          const struct box *source, int64_t ahead[DIRECT_PLACES])
{
    const int count = layout_split_count(reshape->to);
    const bool earlier = sender < reshape->context->rank;
    for (size_t i = 0; i < receivers->boxes.count; i++) {
        const struct box *box = &receivers->boxes.at[i];
        const int64_t volume = box_overlap(box, source);
        if (volume == 0) continue;
        const int rank = receivers->ranks.at[i], place = arrival_place(reshape, rank);
        struct packing *packing = &reshape->packing[place];
        if (earlier) ahead[place] += volume;
        if (packing->packed || sender / count == rank / count) continue;
        packing->packed = box_overlap_span(box, source) != volume;
        receivers->undecided -= packing->packed;
    }
}

/* A rank's direct peers store into its receive buffer, so they must know whether it unpacks. They
 * do not know which of its pieces are messages, so the answer looks at all pieces. */
wefft_status arrival_survey(struct reshape *reshape)
{
    struct receivers receivers = {0};
    struct box theirs[MAX_BOXES];
    int64_t ahead[DIRECT_PLACES] = {0};
    const wefft_status status = list_receivers(reshape, &receivers);
    const int count = status == WEFFT_OK ? (int)receivers.boxes.count : 0;
    const struct peers senders = peers_of(&reshape->from, count > 0 ? reshape->context->ranks : 0,
                                          receivers.boxes.at, count);
    EACH_PEER (sender, senders) {
        if (sender >= reshape->context->rank && receivers.undecided == 0) break;
        for (int i = layout_boxes(&reshape->from, sender, theirs); i-- > 0;)
            survey_source(reshape, &receivers, sender, &theirs[i], ahead);
    }
    for (int place = 0; place < DIRECT_PLACES; place++)
        if (reshape->packing[place].packed) reshape->packing[place].first += ahead[place];
    free(receivers.boxes.at);
    free(receivers.ranks.at);
    return status;
}

static bool unpacks(const struct reshape *reshape)
{
    return reshape->packing[arrival_place(reshape, reshape->context->rank)].packed;
}

static wefft_status add_buffer(const struct reshape *reshape, struct schedule *schedule,
                               size_t *number)
{
    return schedule_add_buffer(schedule, BUFFER_TEMPORARY,
                               received_bytes(reshape, reshape->context->rank), number);
}

/* Stores into the result if it `may`, and else into a temporary buffer. */
static wefft_status add_step(const struct reshape *reshape, struct schedule *schedule,
                             enum step_kind kind, size_t from, bool may)
{
    size_t to =
        may && !schedule_aliases(schedule, from, reshape->result) ? reshape->result : BUFFER_NONE;
    if (to == BUFFER_NONE) TRY(add_buffer(reshape, schedule, &to));
    return schedule_add_step(schedule, kind, from, to);
}

wefft_status arrival_open_step(const struct reshape *reshape, struct schedule *schedule,
                               size_t from)
{
    const struct rank_context *context = reshape->context;
    const int64_t element = reshape_element_bytes(reshape);
    const bool packed = unpacks(reshape);
    TRY(add_step(reshape, schedule, STEP_START, from, !packed));
    struct step *step = LAST(schedule->steps);
    if (reshape->into_caller && step->buffer[OPERAND_TO] == reshape->result)
        TRY(add_buffer(reshape, schedule, &step->buffer[OPERAND_BOUNCE]));
    for (struct arrivals at = own_arrivals(reshape); context->messages && next_arrival(&at);) {
        const struct receive receive = {at.peer, (packed ? at.first : at.piece.offset) * element,
                                        at.volume * element};
        if (!context->slots[at.peer]) TRY(APPEND(step->alltoall.receives, receive));
    }
    return WEFFT_OK;
}

/* ---- Unpacking ---- */

/* Pieces of one shape, evenly spaced where they arrive and where they belong, take one pass. */
struct series {
    struct box piece; /* the first */
    int64_t first;
    struct loop loop;
};

static bool extend(struct series *series, const struct arrivals *at)
{
    struct loop *loop = &series->loop;
    for (int axis = 0; axis < AXES; axis++)
        if (at->piece.range[axis].count != series->piece.range[axis].count ||
            at->piece.stride[axis] != series->piece.stride[axis])
            return false;
    const int64_t load = at->first - series->first, store = at->piece.offset - series->piece.offset;
    if (loop->count == 1) {
        loop->step[FORM_LOAD] = load;
        loop->step[FORM_STORE] = store;
    }
    const bool next = load == loop->count * loop->step[FORM_LOAD] &&
                      store == loop->count * loop->step[FORM_STORE];
    loop->count += next;
    return next;
}

static wefft_status add_pass(const struct reshape *reshape, const struct series *series,
                             struct step *step)
{
    const struct access access = {.format = reshape->format};
    const struct work copy = {.sign = WEFFT_FORWARD, .load = access, .store = access, .scale = 1};
    struct box packed = box_packed(series->piece, reshape->to->storage.order);
    struct chain chain;
    packed.offset = series->first;
    TRY(chain_plan(&reshape->context->config, &copy, &packed, &series->piece, &chain));
    struct pass_desc *desc = chain.desc;
    if (series->loop.count > 1) desc->loop[desc->loops++] = series->loop;
    TRY(desc_fit(desc, &reshape->context->config));
    return APPEND(step->passes, desc->pass);
}

wefft_status arrival_unpack(const struct reshape *reshape, struct schedule *schedule)
{
    struct series open[MAX_BOXES * MAX_BOXES] = {0}; /* for each box of a sender and of this rank */
    if (!unpacks(reshape)) return WEFFT_OK;
    TRY(add_step(reshape, schedule, STEP_PASSES, LAST(schedule->steps)->buffer[OPERAND_TO], true));
    struct step *step = LAST(schedule->steps);
    strcpy(step->name, "unpack");
    for (struct arrivals at = own_arrivals(reshape); next_arrival(&at);) {
        struct series *series = &open[at.pair - 1];
        if (series->loop.count > 0 && extend(series, &at)) continue;
        if (series->loop.count > 0) TRY(add_pass(reshape, series, step));
        *series = (struct series){at.piece, at.first, {.count = 1, .axis = NO_AXIS}};
    }
    for (size_t i = 0; i < COUNT_OF(open); i++)
        if (open[i].loop.count > 0) TRY(add_pass(reshape, &open[i], step));
    return WEFFT_OK;
}
