#include "plan/builder/scatter.h"

#include <stdlib.h>
#include <string.h>

#include "plan/pass/pair.h"
#include "plan/pass/slices.h"
#include "problem/peers.h"

static bool differ_only_along(const struct box *a, const struct box *b, int axis)
{
    struct box moved = *b;
    moved.range[axis] = a->range[axis];
    return box_same_ranges(a, &moved) && a->conjugated == b->conjugated &&
           a->range[axis].step == b->range[axis].step;
}

/* How many of `most` pieces are blocks of `source` that follow each other along `axis`, or are all
 * of its residue classes. */
static int64_t count_dealt(const struct piece *pieces, int64_t most, const struct box *source,
                           int axis)
{
    const struct range all = source->range[axis], first = pieces->target.range[axis];
    const bool cyclic = first.step != all.step;
    int64_t count = 1;
    for (; count < most; count++) {
        const struct range last = pieces[count - 1].target.range[axis];
        if (pieces[count].target.range[axis].start !=
                last.start + (cyclic ? 1 : last.count) * all.step ||
            !differ_only_along(&pieces->target, &pieces[count].target, axis))
            break;
    }
    return !cyclic || (first.start == all.start && first.step == count * all.step) ? count : 1;
}

static struct pack pack_of(const struct piece *pieces, int64_t count, const struct box *source,
                           int axis)
{
    struct box all = pieces->target;
    struct range *range = &all.range[axis];
    const int64_t block = range->count;
    struct pack pack = {.piece_count = (size_t)count, .axis = axis};
    pack.cyclic = count > 1 && range->step != source->range[axis].step;
    for (int64_t i = 1; i < count; i++) {
        const int64_t own = pieces[i].target.range[axis].count;
        pack.uneven |= !pack.cyclic && (i < count - 1 ? own != block : own > block);
        range->count += own;
    }
    if (pack.cyclic) range->step = source->range[axis].step;
    pack.source = box_within(source, &all);
    pack.divisor = pack.cyclic ? count : pack.uneven ? range->count : block;
    return pack;
}

/* Groups the pieces of `source`, which are those from `first` on, into as few packs as it can. */
static wefft_status pack_pieces(struct scatter *scatter, const struct box *source, size_t first)
{
    while (first < scatter->pieces.count) {
        const struct piece *pieces = &scatter->pieces.at[first];
        const int64_t left = (int64_t)(scatter->pieces.count - first);
        int axis = 0;
        while (axis < AXES && count_dealt(pieces, left, source, axis) == 1)
            axis++;
        struct pack pack =
            axis < AXES ? pack_of(pieces, count_dealt(pieces, left, source, axis), source, axis)
                        : pack_of(pieces, 1, source, 0);
        pack.first_piece = first;
        first += pack.piece_count;
        TRY(APPEND(scatter->packs, pack));
    }
    return WEFFT_OK;
}

/* Whether pieces should be sorted by box before they are made into packs. In such layouts, box i of
 * one rank continues box i of the rank before it. */
static bool has_scattered_boxes(const struct layout *layout)
{
    const axis_set cut = ~layout_whole_axes(layout) & (AXIS(AXES) - 1);
    return layout->view.kind == VIEW_HERMITIAN ||
           (layout_is_folded(layout) && cut != AXIS(layout->view.fold.flat));
}

/* It keeps the order of each peer's own pieces. Conjugated boxes run against the ranks. */
static int by_box(const void *one, const void *other)
{
    const struct piece *a = one, *b = other;
    if (a->box != b->box) return a->box - b->box;
    if (a->target.conjugated != b->target.conjugated) return a->target.conjugated ? 1 : -1;
    return a->target.conjugated ? b->peer - a->peer : a->peer - b->peer;
}

/* A piece travels in the order of the memory where it lands, even if that is backwards. */
static struct box pack_for_wire(const struct box *target, const int order[AXES], int64_t offset)
{
    struct box packed = box_packed(*target, order);
    packed.offset = offset;
    for (int axis = 0; axis < AXES; axis++) {
        if (target->stride[axis] >= 0) continue;
        packed.offset += (packed.range[axis].count - 1) * packed.stride[axis];
        packed.stride[axis] = -packed.stride[axis];
    }
    return packed;
}

/* Whether a piece lies in its source just as it would in the send buffer. */
static bool lies_ready(const struct scatter *scatter, const struct box *part,
                       const struct box *target)
{
    const struct box packed = pack_for_wire(target, scatter->reshape.to->storage.order, 0);
    for (int axis = 0; axis < AXES; axis++)
        if (part->range[axis].count > 1 && part->stride[axis] != packed.stride[axis]) return false;
    return packed.offset == 0 && part->conjugated == target->conjugated;
}

/* If `*ready`, lists the messages as ready, and stops at the first that is not. `packed` counts
 * the elements so far, by arrival_place. */
static wefft_status cut_source(struct scatter *scatter, const struct box *source,
                               int64_t packed[DIRECT_PLACES], bool *ready)
{
    const struct reshape *reshape = &scatter->reshape;
    const int64_t element = reshape_element_bytes(&scatter->reshape);
    const size_t first_piece = scatter->pieces.count;
    struct box theirs[MAX_BOXES];
    const struct peers receivers = peers_of(reshape->to, reshape->context->ranks, source, 1);
    EACH_PEER (peer, receivers) {
        const int count = layout_boxes(reshape->to, peer, theirs);
        const int place = arrival_place(reshape, peer);
        const struct packing packing = reshape->packing[place];
        for (int i = 0; i < count; i++) {
            const int64_t volume = box_overlap(&theirs[i], source), bytes = volume * element;
            if (volume == 0) continue;
            struct piece piece = {peer, i, box_within(&theirs[i], source)};
            if (packing.packed)
                piece.target =
                    pack_for_wire(&piece.target, reshape->to->storage.order, packed[place]);
            piece.target.offset += packing.first;
            packed[place] += volume;
            if (place || !*ready) {
                TRY(APPEND(scatter->pieces, piece));
                continue;
            }
            const struct box part = box_within(source, &piece.target);
            const struct send send = {peer, part.offset * element, bytes, 0, bytes};
            *ready = lies_ready(scatter, &part, &piece.target);
            if (!*ready) return WEFFT_OK;
            TRY(APPEND(scatter->ready, send));
        }
    }
    if (scatter->pieces.count > first_piece && has_scattered_boxes(reshape->to))
        qsort(scatter->pieces.at + first_piece, scatter->pieces.count - first_piece,
              sizeof(struct piece), by_box);
    return pack_pieces(scatter, source, first_piece);
}

static wefft_status cut_sources(struct scatter *scatter, bool may_be_ready)
{
    struct box mine[MAX_BOXES];
    int64_t packed[DIRECT_PLACES] = {0};
    const int sources = layout_boxes(&scatter->reshape.from, scatter->reshape.context->rank, mine);
    bool ready = may_be_ready;
    scatter->pieces.count = scatter->packs.count = scatter->ready.count = 0;
    for (int i = 0; i < sources && ready == may_be_ready; i++)
        TRY(cut_source(scatter, &mine[i], packed, &ready));
    return ready == may_be_ready ? WEFFT_OK : cut_sources(scatter, false);
}

wefft_status scatter_find_pieces(struct scatter *scatter, const struct layout *from, bool unchanged)
{
    scatter->reshape.from = *from;
    TRY(arrival_survey(&scatter->reshape));
    return cut_sources(scatter, unchanged);
}

wefft_status scatter_open_step(const struct scatter *scatter, struct schedule *schedule,
                               size_t from)
{
    size_t send_buffer = BUFFER_NONE;
    TRY(schedule_add_buffer(schedule, BUFFER_TEMPORARY, 0, &send_buffer));
    TRY(arrival_open_step(&scatter->reshape, schedule, from));
    struct step *step = LAST(schedule->steps);
    int64_t *bytes = &schedule->buffers.at[send_buffer].bytes;
    step->buffer[OPERAND_SCRATCH] = send_buffer;
    step->alltoall.from_source = scatter->ready.count > 0;
    EACH (const struct send, send, scatter->ready) {
        *bytes = max64(*bytes, send->offset + send->bytes);
        TRY(APPEND(step->alltoall.sends, *send));
    }
    return WEFFT_OK;
}

/* Slices let the exchange start early. Each completes a stretch of every piece on the wire. */
static struct slices choose_slices(const struct scatter *scatter, const struct pack *pack,
                                   const struct pass_desc *desc)
{
    const struct slices whole = {0};
    int64_t staged = 0;
    for (size_t i = 0; i < pack->piece_count; i++) {
        const struct piece *piece = &scatter->pieces.at[pack->first_piece + i];
        if (!scatter->reshape.context->slots[piece->peer])
            staged += box_volume(&piece->target) * reshape_element_bytes(&scatter->reshape);
    }
    const int64_t slices =
        min64(MOST_PASS_SLICES, staged / scatter->reshape.context->config.tuning.slice_bytes);
    int place = 0;
    while (place < AXES - 1 &&
           pack->source.range[scatter->reshape.to->storage.order[place]].count == 1)
        place++;
    const int axis = scatter->reshape.to->storage.order[place];
    if (slices < 2 || desc->jump[axis] || desc->pass.nest.shape.sectioned ||
        scatter->reshape.to->view.kind == VIEW_HERMITIAN ||
        (axis == pack->axis && pack->piece_count > 1))
        return whole;

    for (int i = 0; i < desc->loops - desc->field_loops; i++) {
        const struct loop *loop = &desc->loop[i];
        if (loop->axis == axis && loop->count * loop->weight >= pack->source.range[axis].count)
            return slices_along(i, loop->count, slices);
    }
    return whole;
}

static int64_t address_step(const struct loop *loop, const struct pack *pack,
                            const struct box *place)
{
    return loop->axis < 0 || loop->axis == pack->axis ? 0
                                                      : loop->weight * place->stride[loop->axis];
}

static wefft_status append_target(struct alltoall *alltoall, const struct target *target,
                                  const struct pass_desc *desc)
{
    nest_int words[TARGET_WORDS(MAX_LOOPS)];
    memcpy(words, target, sizeof words);
    for (size_t i = 0; i < TARGET_WORDS((size_t)desc->pass.nest.shape.loops); i++)
        TRY(APPEND(alltoall->targets, words[i]));
    return WEFFT_OK;
}

/* Adds a piece's target, and its send if it must pass through the send buffer. */
static wefft_status add_target(const struct scatter *scatter, const struct pack *pack,
                               const struct pass_desc *desc, struct slices slicing,
                               const struct piece *piece, struct schedule *schedule, int64_t *reach)
{
    struct step *step = LAST(schedule->steps);
    int64_t *send_bytes = &schedule->buffers.at[step->buffer[OPERAND_SCRATCH]].bytes;
    const int64_t element = reshape_element_bytes(&scatter->reshape),
                  bytes = box_volume(&piece->target) * element;
    struct target entry = {.slot = scatter->reshape.context->slots[piece->peer]};
    struct box place = piece->target;
    if (entry.slot == 0) {
        place = pack_for_wire(&piece->target, scatter->reshape.to->storage.order,
                              *send_bytes / element);
        struct send send = {piece->peer, *send_bytes, bytes, step->passes.count + 1, bytes};
        if (slicing.count > 0) {
            const struct loop *loop = &desc->loop[slicing.loop];
            send.pass_bytes =
                slicing.iterations * loop->weight * place.stride[loop->axis] * element;
        }
        TRY(APPEND(step->alltoall.sends, send));
        *send_bytes += bytes;
    } else if (entry.slot != scatter->reshape.context->slots[scatter->reshape.context->rank]) {
        step->alltoall.direct_bytes += bytes;
    }
    const struct range all = pack->source.range[pack->axis], own = piece->target.range[pack->axis];
    entry.start = (own.start - all.start) / all.step;
    entry.end = entry.start + own.count;
    entry.stride = place.stride[pack->axis];
    entry.origin = place.offset;
    entry.address.line = address_step(&desc->line, pack, &place);
    for (int i = 0; i < desc->loops; i++)
        entry.address.loop[i] = address_step(&desc->loop[i], pack, &place);
    for (int axis = 0; axis < AXES; axis++)
        if (axis != pack->axis) entry.jump += desc->jump[axis] * place.stride[axis];
    *reach = max64(*reach, box_extent(&place) + llabs(entry.jump));
    return append_target(&step->alltoall, &entry, desc);
}

wefft_status scatter_add_passes(const struct scatter *scatter, const struct pack *pack,
                                struct pass_desc *desc, struct schedule *schedule)
{
    struct step *step = LAST(schedule->steps);
    const struct kernel_config *config = &scatter->reshape.context->config;
    struct pass *pass = &desc->pass;
    struct nest *nest = &pass->nest;
    pass->conjugates =
        pack->source.conjugated != scatter->pieces.at[pack->first_piece].target.conjugated;
    nest->shape.store.kind = pack->uneven ? STORE_SCATTER_UNEVENLY : STORE_SCATTER_EVENLY;
    nest->targets = pack->uneven ? (int64_t)pack->piece_count : 0;
    nest->divisor = pack->divisor;
    nest->cyclic = pack->cyclic;
    nest->store_op.split_jump = desc->jump[pack->axis];
    for (int i = 0; i <= desc->loops; i++) {
        struct loop *loop = i < desc->loops ? &desc->loop[i] : &desc->line;
        if (loop->axis == pack->axis) loop->step[FORM_SPLIT] = loop->weight;
    }
    pass->first_target = step->alltoall.targets.count;
    pass->target_count = pack->piece_count;
    struct pass_desc unfitted = *desc;
    TRY(desc_fit(desc, config));

    const struct slices slicing = choose_slices(scatter, pack, desc);
    for (size_t i = 0; i < pack->piece_count; i++)
        TRY(add_target(scatter, pack, desc, slicing, &scatter->pieces.at[pack->first_piece + i],
                       schedule, &unfitted.reach));
    nest_choose_width(config, nest, unfitted.reach);
    if (slicing.count == 0 && scatter->packs.count == 1 && pair_is_worth_it(config, desc->elements))
        TRY(desc_keep(&unfitted, step));
    if (slicing.count == 0) return APPEND(step->passes, *pass);

    for (int slice = 0; slice < slicing.count; slice++) {
        TRY(APPEND(step->passes, *pass));
        LAST(step->passes)->nest = slices_nest(nest, slicing, slice);
    }
    return WEFFT_OK;
}

/* What an iteration of `loop` adds to a target's address. The target is written for the loops of
 * `old`, and any of those along the same axis gives its stride there. */
static int64_t address_step_like(const struct pass_desc *old, const struct target *target,
                                 const struct loop *loop)
{
    for (int i = 0; i < old->loops; i++)
        if (old->loop[i].axis == loop->axis && target->address.loop[i] != 0)
            return target->address.loop[i] / old->loop[i].weight * loop->weight;
    return 0;
}

wefft_status scatter_change_loops(const struct kernel_config *config,
                                  const struct pass_desc *changed, struct step *start)
{
    struct pass_desc old = *start->desc;
    desc_arrange(&old, config);
    const size_t words = TARGET_WORDS((size_t)start->passes.at->nest.shape.loops);
    nest_int *table = start->alltoall.targets.at;
    wefft_status status = WEFFT_OK;
    memset(&start->alltoall.targets, 0, sizeof start->alltoall.targets);
    for (size_t i = 0; i < old.pass.target_count; i++) {
        struct target before = {0};
        memcpy(&before, table + i * words, words * sizeof *table);
        struct target after = before;
        for (int k = 0; k < MAX_LOOPS; k++)
            after.address.loop[k] =
                k < changed->loops ? address_step_like(&old, &before, &changed->loop[k]) : 0;
        THEN(status, append_target(&start->alltoall, &after, changed));
    }
    free(table);
    return status;
}

void scatter_free(struct scatter *scatter)
{
    free(scatter->pieces.at);
    free(scatter->packs.at);
    free(scatter->ready.at);
}
