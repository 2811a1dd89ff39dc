#include "plan/scatter.h"

#include <stdlib.h>

#include "base/integer.h"

enum { MOST_SLICES = 8, NO_LOOP = -1 };

/* Only a format that is never stored has none. */
static int64_t wire_bytes(const struct scatter *scatter)
{
    return max64(1, format_bytes(scatter->reshape.format, scatter->reshape.site->config.precision));
}

/* Whether the group's pieces, in their order, are blocks or cyclic shares of its source along
 * `axis`. Completes the group if they are. */
static bool deals_along(const struct scatter *scatter, struct group *group, int axis)
{
    const struct piece *pieces = &scatter->pieces.at[group->first_piece];
    const struct range all = group->source.range[axis], first = pieces->landing.range[axis];
    const int64_t parts = (int64_t)group->piece_count;
    const bool cyclic = first.step != all.step;
    if (cyclic && first.step != parts * all.step) return false;
    int64_t dealt = 0;
    for (int64_t i = 0; i < parts; i++) {
        const struct patch *landing = &pieces[i].landing;
        const struct range range = landing->range[axis];
        if (range.start != all.start + i * (cyclic ? 1 : first.count) * all.step ||
            range.step != first.step || landing->conjugated != pieces->landing.conjugated ||
            (!cyclic && range.count > first.count) ||
            patch_volume(landing) / range.count != patch_volume(&group->source) / all.count)
            return false;
        dealt += range.count;
    }
    if (dealt != all.count) return false;
    group->axis = axis;
    group->cyclic = cyclic;
    group->divisor = cyclic ? parts : first.count;
    return true;
}

/* One group for all pieces of `source` from `first_piece` on, or failing that one for each. */
static wefft_status group_pieces(struct scatter *scatter, const struct patch *source,
                                 size_t first_piece)
{
    struct group group = {.source = *source,
                          .first_piece = first_piece,
                          .piece_count = scatter->pieces.count - first_piece};
    for (int axis = 0; axis < AXES && group.piece_count > 1; axis++)
        if (deals_along(scatter, &group, axis)) return APPEND(scatter->groups, group);

    for (size_t i = first_piece; i < scatter->pieces.count; i++) {
        group = (struct group){.source = patch_within(source, &scatter->pieces.at[i].landing),
                               .first_piece = i,
                               .piece_count = 1};
        group.divisor = group.source.range[group.axis].count;
        TRY(APPEND(scatter->groups, group));
    }
    return WEFFT_OK;
}

/* A piece travels in the order of the memory where it lands, even if that is backwards. */
static struct patch pack_for_wire(const struct patch *landing, const int order[AXES],
                                  int64_t offset)
{
    struct patch packed = patch_packed(*landing, order);
    packed.offset = offset;
    for (int axis = 0; axis < AXES; axis++) {
        if (landing->stride[axis] >= 0) continue;
        packed.offset += (packed.range[axis].count - 1) * packed.stride[axis];
        packed.stride[axis] = -packed.stride[axis];
    }
    return packed;
}

/* Whether a piece lies in its source just as it would in the outbox. */
static bool lies_ready(const struct scatter *scatter, const struct patch *part,
                       const struct patch *landing)
{
    const struct patch packed = pack_for_wire(landing, scatter->reshape.to->storage.order, 0);
    for (int axis = 0; axis < AXES; axis++)
        if (part->range[axis].count > 1 && part->stride[axis] != packed.stride[axis]) return false;
    return packed.offset == 0 && part->conjugated == landing->conjugated;
}

/* If `*ready`, lists the messages as ready, and stops at the first that is not. `packed` counts
 * the elements so far, by slot. */
static wefft_status cut_source(struct scatter *scatter, const struct patch *source,
                               int64_t packed[1 + MAX_DIRECT], bool *ready)
{
    const struct reshape *reshape = &scatter->reshape;
    const int64_t element = wire_bytes(scatter);
    const size_t first_piece = scatter->pieces.count;
    struct patch theirs[MAX_PATCHES];
    for (int peer = 0; peer < reshape->site->ranks; peer++) {
        const int landings = layout_patches(reshape->to, peer, theirs);
        const uint8_t slot = reshape->site->slots[peer];
        for (int i = 0; i < landings; i++) {
            struct piece piece = {peer, patch_within(&theirs[i], source)};
            const int64_t volume = patch_volume(&piece.landing), bytes = volume * element;
            if (volume == 0) continue;
            if (reshape->packing[slot].packed)
                piece.landing = pack_for_wire(&piece.landing, reshape->to->storage.order,
                                              reshape->packing[slot].first + packed[slot]);
            packed[slot] += volume;
            if (slot || !*ready) {
                TRY(APPEND(scatter->pieces, piece));
                continue;
            }
            const struct patch part = patch_within(source, &piece.landing);
            const struct send send = {peer, part.offset * element, bytes, 0, bytes};
            *ready = lies_ready(scatter, &part, &piece.landing);
            if (!*ready) return WEFFT_OK;
            TRY(APPEND(scatter->ready, send));
        }
    }
    return group_pieces(scatter, source, first_piece);
}

static wefft_status cut_sources(struct scatter *scatter, bool may_be_ready)
{
    struct patch mine[MAX_PATCHES];
    int64_t packed[1 + MAX_DIRECT] = {0};
    const int sources = layout_patches(&scatter->reshape.from, scatter->reshape.site->rank, mine);
    bool ready = may_be_ready;
    scatter->pieces.count = scatter->groups.count = scatter->ready.count = 0;
    for (int i = 0; i < sources && ready == may_be_ready; i++)
        TRY(cut_source(scatter, &mine[i], packed, &ready));
    return ready == may_be_ready ? WEFFT_OK : cut_sources(scatter, false);
}

wefft_status scatter_find_pieces(struct scatter *scatter, const struct layout *from, bool unchanged)
{
    scatter->reshape.from = *from;
    arrival_survey(&scatter->reshape);
    return cut_sources(scatter, unchanged);
}

wefft_status scatter_open_step(const struct scatter *scatter, struct schedule *schedule)
{
    TRY(arrival_open_step(&scatter->reshape, schedule));
    struct exchange_step *step = &LAST(schedule->steps)->exchange;
    EACH (const struct send, send, scatter->ready) {
        step->from_source = true;
        step->outbox_bytes = max64(step->outbox_bytes, send->offset + send->bytes);
        TRY(APPEND(step->transport.sends, *send));
    }
    return WEFFT_OK;
}

/* How a pass is cut so that the exchange can start on its first results. */
struct slicing {
    int loop;
    int64_t iterations; /* of that loop in each slice */
};

/* Slices follow the slowest digit on the wire, so that each completes a stretch of every piece. */
static struct slicing choose_slicing(const struct scatter *scatter, const struct group *group,
                                     const struct draft *draft)
{
    struct slicing whole = {.loop = NO_LOOP};
    int64_t staged = 0;
    for (size_t i = 0; i < group->piece_count; i++) {
        const struct piece *piece = &scatter->pieces.at[group->first_piece + i];
        if (!scatter->reshape.site->slots[piece->peer])
            staged += patch_volume(&piece->landing) * wire_bytes(scatter);
    }
    const int64_t slices =
        min64(MOST_SLICES, staged / scatter->reshape.site->config.tuning.slice_bytes);
    int place = 0;
    while (place < AXES - 1 &&
           group->source.range[scatter->reshape.to->storage.order[place]].count == 1)
        place++;
    const int axis = scatter->reshape.to->storage.order[place];
    if (slices < 2 || draft->jump[axis] || draft->pass.nest.shape.sectioned ||
        scatter->reshape.to->view.kind == VIEW_HERMITIAN ||
        (axis == group->axis && group->piece_count > 1))
        return whole;

    for (int i = 0; i < draft->loops - draft->field_loops; i++) {
        const struct loop *loop = &draft->loop[i];
        if (loop->axis == axis && loop->count * loop->weight >= group->source.range[axis].count)
            return (struct slicing){i, ceil_div(loop->count, slices)};
    }
    return whole;
}

static int64_t address_step(const struct loop *loop, const struct group *group,
                            const struct patch *place)
{
    return loop->axis < 0 || loop->axis == group->axis ? 0
                                                       : loop->weight * place->stride[loop->axis];
}

/* Adds a piece's target, and its send if it must pass through the outbox. */
static wefft_status add_target(const struct scatter *scatter, const struct group *group,
                               const struct draft *draft, struct slicing slicing,
                               const struct piece *piece, struct exchange_step *step,
                               int64_t *reach)
{
    const int64_t element = wire_bytes(scatter), bytes = patch_volume(&piece->landing) * element;
    struct target target = {.slot = scatter->reshape.site->slots[piece->peer]};
    struct patch place = piece->landing;
    if (target.slot == 0) {
        place = pack_for_wire(&piece->landing, scatter->reshape.to->storage.order,
                              step->outbox_bytes / element);
        struct send send = {piece->peer, step->outbox_bytes, bytes, step->passes.count + 1, bytes};
        if (slicing.loop != NO_LOOP) {
            const struct loop *loop = &draft->loop[slicing.loop];
            send.pass_bytes =
                slicing.iterations * loop->weight * place.stride[loop->axis] * element;
        }
        TRY(APPEND(step->transport.sends, send));
        step->outbox_bytes += bytes;
    } else if (piece->peer != scatter->reshape.site->rank) {
        step->transport.direct_bytes += bytes;
    }
    target.stride = place.stride[group->axis];
    target.origin = place.offset;
    target.address.line = address_step(&draft->line, group, &place);
    for (int i = 0; i < draft->loops; i++)
        target.address.loop[i] = address_step(&draft->loop[i], group, &place);
    for (int axis = 0; axis < AXES; axis++)
        if (axis != group->axis) target.jump += draft->jump[axis] * place.stride[axis];
    *reach = max64(*reach, patch_extent(&place) + llabs(target.jump));
    return APPEND(step->targets, target);
}

wefft_status scatter_add_passes(const struct scatter *scatter, const struct group *group,
                                struct draft *draft, struct exchange_step *step)
{
    struct pass *pass = &draft->pass;
    struct nest *nest = &pass->nest;
    pass->conjugates =
        group->source.conjugated != scatter->pieces.at[group->first_piece].landing.conjugated;
    nest->shape.scattered = true;
    nest->divisor = group->divisor;
    nest->cyclic = group->cyclic;
    nest->store_op.split_jump = draft->jump[group->axis];
    for (int i = 0; i <= draft->loops; i++) {
        struct loop *loop = i < draft->loops ? &draft->loop[i] : &draft->line;
        if (loop->axis == group->axis) loop->step[FORM_SPLIT] = loop->weight;
    }
    TRY(draft_fit(draft, &scatter->reshape.site->config));

    const struct slicing slicing = choose_slicing(scatter, group, draft);
    int64_t reach = draft->reach;
    pass->first_target = step->targets.count;
    pass->target_count = group->piece_count;
    for (size_t i = 0; i < group->piece_count; i++)
        TRY(add_target(scatter, group, draft, slicing, &scatter->pieces.at[group->first_piece + i],
                       step, &reach));
    nest_choose_width(&scatter->reshape.site->config, nest, reach);
    if (slicing.loop == NO_LOOP) return APPEND(step->passes, *pass);

    const int64_t iterations = nest->count[slicing.loop],
                  lines_per_iteration = nest->lines / iterations;
    for (int64_t first = 0; first < iterations; first += slicing.iterations) {
        nest->first[slicing.loop] = first;
        nest->count[slicing.loop] = min64(slicing.iterations, iterations - first);
        nest->lines = lines_per_iteration * nest->count[slicing.loop];
        TRY(APPEND(step->passes, *pass));
    }
    return WEFFT_OK;
}

void scatter_free(struct scatter *scatter)
{
    free(scatter->pieces.at);
    free(scatter->groups.at);
    free(scatter->ready.at);
}
