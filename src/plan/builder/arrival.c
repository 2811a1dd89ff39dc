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

static struct arrivals arrivals_at(const struct reshape *reshape, int rank)
{
    struct arrivals arrivals = {.reshape = reshape, .peer = -1};
    arrivals.own_count = layout_boxes(reshape->to, rank, arrivals.own);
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

static bool arrives_in_runs(const struct reshape *reshape, int rank)
{
    const int count = layout_split_count(reshape->to);
    for (struct arrivals at = arrivals_at(reshape, rank); next_arrival(&at);)
        if (at.peer / count != rank / count && box_extent(&at.piece) != at.piece.offset + at.volume)
            return false;
    return true;
}

static int64_t received_bytes(const struct reshape *reshape, int rank)
{
    const struct box box = layout_box(reshape->to, rank);
    return box_volume(&box) * reshape_element_bytes(reshape);
}

/* The boxes of the direct peers that unpack. */
struct unpacked {
    LIST(struct box) boxes;
    LIST(struct packing *) owners;
};

/* A rank's direct peers store into its receive buffer, so they must know whether it unpacks. They
 * do not know which of its pieces are messages, so the answer looks at all pieces. */
static wefft_status survey_peers(struct reshape *reshape, struct unpacked *unpacked)
{
    const struct rank_context *context = reshape->context;
    struct box own[MAX_BOXES];
    int64_t start = 0;
    for (int rank = 0; rank < context->ranks; rank++) {
        if (!context->slots[rank]) continue;
        struct packing *packing = &reshape->packing[arrival_place(reshape, rank)];
        if (rank % layout_split_count(reshape->to) == 0) start = 0;
        packing->packed =
            context->messages && (reshape->into_caller || reshape->to->storage.sparse_split ||
                                  !arrives_in_runs(reshape, rank));
        packing->first = start / reshape_element_bytes(reshape);
        start += interleave_pitch(received_bytes(reshape, rank));
        for (int i = packing->packed ? layout_boxes(reshape->to, rank, own) : 0; i-- > 0;) {
            TRY(APPEND(unpacked->boxes, own[i]));
            TRY(APPEND(unpacked->owners, packing));
        }
    }
    return WEFFT_OK;
}

wefft_status arrival_survey(struct reshape *reshape)
{
    struct unpacked unpacked = {0};
    struct box theirs[MAX_BOXES];
    const wefft_status status = survey_peers(reshape, &unpacked);
    const int count = (int)unpacked.owners.count;
    const struct peers earlier =
        peers_of(&reshape->from, count > 0 ? reshape->context->rank : 0, unpacked.boxes.at, count);
    EACH_PEER (peer, earlier)
        for (int source = layout_boxes(&reshape->from, peer, theirs); source-- > 0;)
            for (int i = 0; i < count; i++)
                unpacked.owners.at[i]->first += box_overlap(&unpacked.boxes.at[i], &theirs[source]);
    free(unpacked.boxes.at);
    free(unpacked.owners.at);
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
    for (struct arrivals at = arrivals_at(reshape, context->rank);
         context->messages && next_arrival(&at);) {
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
    for (struct arrivals at = arrivals_at(reshape, reshape->context->rank); next_arrival(&at);) {
        struct series *series = &open[at.pair - 1];
        if (series->loop.count > 0 && extend(series, &at)) continue;
        if (series->loop.count > 0) TRY(add_pass(reshape, series, step));
        *series = (struct series){at.piece, at.first, {.count = 1, .axis = NO_AXIS}};
    }
    for (size_t i = 0; i < COUNT_OF(open); i++)
        if (open[i].loop.count > 0) TRY(add_pass(reshape, &open[i], step));
    return WEFFT_OK;
}
