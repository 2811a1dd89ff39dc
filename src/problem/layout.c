#include "problem/layout.h"

#include <string.h>

#include "base/integer.h"

struct layout layout_whole(const wefft_problem *problem, int ndim, const int64_t *n)
{
    struct layout layout = {0};
    for (int axis = 0; axis < AXES; axis++) {
        layout.n[axis] = axis < ndim ? n[axis] : 1;
        layout.distribution.cut[axis] = (struct cut){.ranks = 1, .every = 1};
        const int batch_axes = TUPLE_AXIS - BATCH_AXIS;
        layout.storage.order[axis] = axis < batch_axes ? TUPLE_AXIS - 1 - axis : axis - batch_axes;
    }
    layout.storage.order[TUPLE_AXIS] = TUPLE_AXIS;
    layout.n[TUPLE_AXIS] = problem->tuple;
    layout.n[BATCH_AXIS] = problem->batch;
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        layout.n[BATCH_AXIS + 1 + outer] = problem->outer_batch[outer];
    return layout;
}

struct layout layout_cut(struct layout layout, int axis, int ranks, int every)
{
    layout.distribution.cut[axis] = (struct cut){.ranks = ranks, .every = every};
    return layout;
}

struct layout layout_cut_cyclic(struct layout layout, int axis, int ranks, int every)
{
    layout.distribution.cut[axis] = (struct cut){.ranks = ranks, .every = every, .cyclic = true};
    return layout;
}

struct layout layout_given(struct layout layout, const struct box *boxes, int ranks)
{
    const struct box *largest = boxes;
    layout.distribution.given = boxes;
    layout.distribution.given_whole = AXIS(AXES) - 1;
    layout.storage.given_strides = true;
    memset(layout.storage.pitch, 0, sizeof layout.storage.pitch);
    for (const struct box *box = boxes; box < boxes + ranks; box++) {
        if (box_volume(box) > box_volume(largest)) largest = box;
        for (int axis = 0; axis < AXES && box_volume(box) > 0; axis++)
            if (box->range[axis].count != layout.n[axis])
                layout.distribution.given_whole &= ~AXIS(axis);
    }
    box_sort_axes(largest, layout.storage.order);
    return layout;
}

struct layout layout_with_fields(struct layout layout, int64_t fields)
{
    for (int axis = TUPLE_AXIS - 1; axis > BATCH_AXIS; axis--)
        layout.n[axis] = layout.n[axis - 1];
    layout.n[BATCH_AXIS] = fields;
    return layout;
}

struct layout layout_swapped(struct layout layout, int axis, int other)
{
    for (int *place = layout.storage.order; place < layout.storage.order + AXES; place++)
        if (*place == axis || *place == other) *place = axis + other - *place;
    return layout;
}

struct layout layout_with_slowest(struct layout layout, int axis)
{
    int *order = layout.storage.order, place = 0;
    while (order[place] != axis)
        place++;
    for (; place > 0; place--)
        order[place] = order[place - 1];
    order[0] = axis;
    return layout;
}

struct layout layout_with_fastest(struct layout layout, int axis)
{
    int *place = layout.storage.order;
    while (*place != axis)
        place++;
    for (; place < layout.storage.order + AXES - 1 && place[1] != TUPLE_AXIS; place++)
        place[0] = place[1];
    *place = axis;
    return layout;
}

struct layout layout_subset(struct layout layout, const struct subset *subset)
{
    for (int axis = 0; axis < AXES; axis++) {
        if (subset->count[axis] <= 1 || layout.subset.count[axis] > 1) continue;
        layout.subset.index[axis] = subset->index[axis];
        layout.subset.count[axis] = subset->count[axis];
        layout.subset.blocks |= subset->blocks & AXIS(axis);
        layout.storage.sparse |= AXIS(axis);
    }
    return layout;
}

struct layout layout_folded(struct layout layout, struct view view)
{
    if (view.kind != VIEW_FOLDED) return layout;
    const int flat = view.fold.flat, fold_axis = view.fold.axis, rows_axis = view.fold.rows;
    const int unused = fold_axis + rows_axis - flat;
    layout.view = view;

    /* The unused axis can take any place: it goes next to the other. */
    const struct layout before = layout;
    int *next = layout.storage.order;
    for (const int *axis = before.storage.order; axis < before.storage.order + AXES; axis++) {
        if (*axis == flat) *next++ = rows_axis;
        if (*axis != unused) *next++ = *axis == flat ? fold_axis : *axis;
    }
    return layout;
}

struct layout layout_as_digits(struct layout layout)
{
    layout.view.kind = VIEW_DIGITS;
    return layout;
}

struct layout layout_hermitian(struct layout layout, int64_t rows, bool twice)
{
    layout.view = (struct view){VIEW_HERMITIAN, .hermitian = {rows, twice}};
    return layout;
}

struct layout layout_without_view(struct layout layout, enum view_kind kind)
{
    if (layout.view.kind == kind) layout.view.kind = VIEW_PLAIN;
    return layout;
}

struct layout layout_padded(struct layout layout, int axis, int64_t length)
{
    layout.storage.pitch[axis] = length;
    return layout;
}

struct layout layout_with_halo(struct layout layout, const int64_t halo[WEFFT_MAX_DIMS])
{
    memcpy(layout.storage.halo, halo, sizeof layout.storage.halo);
    return layout;
}

struct layout layout_as_complex(struct layout layout, int axis)
{
    layout.storage.as_complex = true;
    layout.storage.real_axis = axis;
    return layout;
}

struct layout layout_by_components(struct layout layout, bool by_components)
{
    layout.storage.by_components = by_components;
    return layout;
}

struct layout layout_packed(struct layout layout, const int order[AXES])
{
    for (int place = 0; place < AXES; place++)
        layout.storage.order[place] = order[place];
    layout.storage.given_strides = false;
    layout.storage.sparse = 0;
    layout.storage.sparse_split = false;
    memset(layout.storage.pitch, 0, sizeof layout.storage.pitch);
    memset(layout.storage.halo, 0, sizeof layout.storage.halo);
    return layout;
}

struct range subset_range(const struct subset *subset, int axis, int64_t n)
{
    const int64_t index = subset->index[axis], count = subset->count[axis];
    if (count <= 1) return (struct range){0, n, 1};
    if (!(subset->blocks & AXIS(axis)))
        return (struct range){index, (n - index + count - 1) / count, count};
    const int64_t block = ceil_div(n, count), start = min64(n, index * block);
    return (struct range){start, min64(block, n - start), 1};
}

static void cut_range(struct cut cut, int rank, struct range *range)
{
    const int64_t part = rank / cut.every % cut.ranks, n = range->count;
    const int64_t block = ceil_div(n, cut.ranks), start = min64(n, part * block);
    *range = cut.cyclic ? (struct range){part, ceil_div(max64(0, n - part), cut.ranks), cut.ranks}
                        : (struct range){range->start + start * range->step,
                                         min64(block, n - start), range->step};
}

/* The ranges of a rank's box, and any strides that the caller has given with them. */
static void find_box(const struct layout *layout, int rank, struct box *box)
{
    const struct distribution *distribution = &layout->distribution;
    if (!distribution->given) {
        for (int axis = 0; axis < AXES; axis++) {
            box->range[axis] = subset_range(&distribution->dealt, axis, layout->n[axis]);
            if (distribution->cut[axis].ranks > 1)
                cut_range(distribution->cut[axis], rank, &box->range[axis]);
            box->stride[axis] = 0;
        }
        box->offset = 0;
        if (distribution->ranks && rank >= distribution->ranks) box->range[0].count = 0;
        box->conjugated = false;
        return;
    }
    *box = distribution->given[rank];
    if (layout->storage.given_strides && box_volume(box) == 0) return;

    /* An axis that is whole may have been halved, pruned or padded since the boxes were given. */
    for (int axis = 0; axis < AXES; axis++)
        if (distribution->given_whole & AXIS(axis) && box->range[axis].count > 0)
            box->range[axis] = (struct range){0, layout->n[axis], 1};
}

static void place_box(const struct storage *storage, struct box *box)
{
    int64_t stride = 1;
    for (int place = AXES - 1; place >= 0 && !storage->given_strides; place--) {
        const int axis = storage->order[place];
        box->stride[axis] = stride;
        const int64_t ghosts = axis < WEFFT_MAX_DIMS ? 2 * storage->halo[axis] : 0;
        stride *=
            max64(1, storage->pitch[axis] ? storage->pitch[axis] : box->range[axis].count + ghosts);
    }
    if (!storage->given_strides) box->offset = 0;
    for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++)
        if (storage->halo[axis] && box_volume(box) > 0)
            box->offset += storage->halo[axis] * box->stride[axis];
    if (storage->as_complex) box->offset /= 2;
    if (storage->by_components) box->offset *= 2;
    if (storage->as_complex) box->range[storage->real_axis].count /= 2;
    for (int axis = 0; axis < AXES && storage->as_complex; axis++)
        if (axis != storage->real_axis) box->stride[axis] /= 2;
    for (int axis = 0; axis < TUPLE_AXIS && storage->by_components; axis++)
        box->stride[axis] *= 2;
    if (storage->by_components) box->range[TUPLE_AXIS].count *= 2;
}

static void narrow_to_subset(const struct layout *layout, axis_set axes, struct box *box)
{
    for (int axis = 0; axis < AXES; axis++)
        if (layout->subset.count[axis] > 1 && axes & AXIS(axis))
            box_narrow(box, axis, subset_range(&layout->subset, axis, layout->n[axis]));
}

static void narrow_to_block(struct split split, int index, struct box *box)
{
    struct range *range = &box->range[split.axis];
    const int64_t first = min64(range->count, index * split.block), left = range->count - first;
    range->start += first * range->step;
    range->count = index == split.count - 1 ? left : min64(left, split.block);
    box->offset += first * box->stride[split.axis];
}

/* Planning asks this of every peer in every exchange, so the box is made without copies. */
struct box layout_box(const struct layout *layout, int rank)
{
    const struct split split = layout->distribution.split;
    const bool sparse = layout->storage.sparse_split;
    struct box box;
    find_box(layout, split.count ? rank / split.count : rank, &box);
    narrow_to_subset(layout, ~layout->storage.sparse, &box);
    if (split.count && !sparse) narrow_to_block(split, rank % split.count, &box);
    place_box(&layout->storage, &box);
    if (layout->storage.sparse) narrow_to_subset(layout, layout->storage.sparse, &box);
    if (split.count && sparse) narrow_to_block(split, rank % split.count, &box);
    return box;
}

struct box layout_ghosted_box(const struct layout *layout, int rank)
{
    const struct box box = layout_box(layout, rank);
    return box_volume(&box) > 0 ? box_widened(box, layout->storage.halo) : box;
}

static bool holds(const struct box *box, const int64_t index[WEFFT_MAX_DIMS])
{
    for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++) {
        const struct range range = box->range[axis];
        const int64_t ahead = index[axis] - range.start;
        if (ahead < 0 || ahead >= range.count * range.step || ahead % range.step != 0) return false;
    }
    return true;
}

int layout_owner(const struct layout *layout, int ranks, const int64_t index[WEFFT_MAX_DIMS],
                 int guess)
{
    const struct distribution *distribution = &layout->distribution;
    int64_t rank = 0;
    for (int i = 0; i < ranks && distribution->given; i++)
        if (holds(&distribution->given[(guess + i) % ranks], index)) return (guess + i) % ranks;
    for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++) {
        const struct cut cut = distribution->cut[axis];
        rank += cut.every * (cut.cyclic ? index[axis] % cut.ranks
                                        : index[axis] / ceil_div(layout->n[axis], cut.ranks));
    }
    return (int)rank;
}

/* The most that any box has of an axis. With cuts, the first rank's box stands for all. */
static int64_t longest_range(const struct layout *layout, int ranks, int axis)
{
    int64_t longest = 0;
    for (int rank = 0; rank < (layout->distribution.given ? ranks : 1); rank++)
        longest = max64(longest, layout_box(layout, rank).range[axis].count);
    return longest;
}

/* Blocks of one size are quicker to pack, and so are whole rows of a fold. */
static int64_t choose_block(const struct layout *layout, int64_t length, int count, int axis)
{
    const int64_t least = max64(1, ceil_div(length, count)), row = layout->view.fold.length;
    if (layout_is_folded(layout) && axis == layout->view.fold.flat && least >= row)
        return round_up(least, row);
    for (int blocks = count; 4 * blocks >= 3 * count; blocks--)
        if (length >= blocks && length % blocks == 0) return length / blocks;
    return least;
}

struct layout layout_split(struct layout layout, int ranks, int count, int axis)
{
    struct split split = {count, 0, INT64_MAX / count}; /* leaves all to the first block */
    int64_t most_blocks = 0;
    layout = layout_without_split(layout);
    const axis_set candidates = axis < 0 ? ~layout_whole_axes(&layout) : AXIS(axis);
    for (axis = 0; axis < TUPLE_AXIS; axis++) {
        const int64_t length = candidates & AXIS(axis) ? longest_range(&layout, ranks, axis) : 0;
        if (min64(length, count) <= most_blocks) continue;
        most_blocks = min64(length, count);
        split = (struct split){count, axis, choose_block(&layout, length, count, axis)};
    }
    layout.distribution.split = split;
    layout.storage.sparse_split = true;
    return layout;
}

struct layout layout_without_split(struct layout layout)
{
    layout.distribution.split = (struct split){0};
    layout.storage.sparse_split = false;
    return layout;
}

int64_t layout_volume(const struct layout *layout, int rank)
{
    const struct box box = layout_box(layout, rank);
    return box_volume(&box);
}

axis_set layout_whole_axes(const struct layout *layout)
{
    if (layout->distribution.given) return layout->distribution.given_whole;
    axis_set whole = 0;
    for (int axis = 0; axis < AXES; axis++)
        if (layout->distribution.cut[axis].ranks == 1 || layout->n[axis] == 1) whole |= AXIS(axis);
    return whole;
}

int layout_fastest_axis(const struct layout *layout)
{
    int place = AXES - 1;
    while (place > 0 && layout->n[layout->storage.order[place]] == 1)
        place--;
    return layout->storage.order[place];
}

bool layout_is_packed(const struct layout *layout, int ranks)
{
    if (layout->storage.sparse || layout_has_halo(layout)) return false;
    bool may_have_gaps = layout->storage.given_strides;
    for (int axis = 0; axis < AXES; axis++)
        may_have_gaps |= layout->storage.pitch[axis] != 0;
    for (int rank = 0; rank < ranks && may_have_gaps; rank++) {
        const struct box box = layout_box(layout, rank);
        const struct box packed = box_packed(box, layout->storage.order);
        for (int axis = 0; axis < AXES && box_volume(&box) > 0; axis++)
            if (box.range[axis].count > 1 && box.stride[axis] != packed.stride[axis]) return false;
    }
    return true;
}

bool layout_can_be_complex(const struct layout *layout, int axis, int ranks)
{
    const bool in_whole_boxes = layout->storage.sparse_split;
    struct layout whole = in_whole_boxes ? layout_without_split(*layout) : *layout;
    if (in_whole_boxes) ranks /= layout_split_count(layout);
    for (int other = 0; other < AXES; other++)
        if (whole.storage.sparse & AXIS(other)) whole.subset.count[other] = 0;

    /* If the axis is the fastest, its length alone decides, and all ranks have the same. */
    if (!whole.storage.given_strides && !layout_has_halo(&whole) &&
        layout_fastest_axis(&whole) == axis && whole.n[axis] % 2 == 0)
        return true;
    for (int rank = 0; rank < ranks; rank++) {
        const struct box box = layout_box(&whole, rank);
        if (box.offset % 2 != 0) return false;
        for (int other = 0; other < AXES && box_volume(&box) > 0; other++)
            if (other == axis ? box.stride[axis] != 1
                              : box.range[other].count > 1 && box.stride[other] % 2 != 0)
                return false;
    }
    return true;
}
