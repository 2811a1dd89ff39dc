#include "problem/layout.h"

#include <string.h>

#include "base/integer.h"

struct layout layout_whole(const wefft_problem *problem, int ndim, const int64_t *n)
{
    struct layout layout = {0};
    for (int axis = 0; axis < AXES; axis++) {
        layout.n[axis] = axis < ndim ? n[axis] : 1;
        layout.distribution.cut[axis] = (struct cut){.parts = 1, .every = 1};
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

struct layout layout_cut(struct layout layout, int axis, int parts, int every)
{
    layout.distribution.cut[axis] = (struct cut){.parts = parts, .every = every};
    return layout;
}

struct layout layout_cut_cyclic(struct layout layout, int axis, int parts, int every)
{
    layout.distribution.cut[axis] = (struct cut){.parts = parts, .every = every, .cyclic = true};
    return layout;
}

struct layout layout_given(struct layout layout, const struct patch *patches, int ranks)
{
    const struct patch *largest = patches;
    layout.distribution.given = patches;
    layout.distribution.given_whole = AXIS(AXES) - 1;
    layout.storage.given_strides = true;
    memset(layout.storage.pitch, 0, sizeof layout.storage.pitch);
    for (const struct patch *patch = patches; patch < patches + ranks; patch++) {
        if (patch_volume(patch) > patch_volume(largest)) largest = patch;
        for (int axis = 0; axis < AXES && patch_volume(patch) > 0; axis++)
            if (patch->range[axis].count != layout.n[axis])
                layout.distribution.given_whole &= ~AXIS(axis);
    }
    patch_sort_axes(largest, layout.storage.order);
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

struct layout layout_folded(struct layout layout, int64_t length, int fold_axis)
{
    layout.view = (struct view){VIEW_FOLDED, .fold = {length, fold_axis}};

    /* Axis 1 was unused, so it can take any place: it goes next to axis 0. */
    const struct layout flat = layout;
    int *next = layout.storage.order;
    for (int place = 0; place < AXES; place++) {
        if (flat.storage.order[place] == 0) *next++ = 1 - fold_axis;
        if (flat.storage.order[place] != 1)
            *next++ = flat.storage.order[place] == 0 ? fold_axis : flat.storage.order[place];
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

struct layout layout_paired(struct layout layout, int axis)
{
    layout.storage.paired = true;
    layout.storage.real_axis = axis;
    return layout;
}

struct layout layout_by_parts(struct layout layout, bool by_parts)
{
    layout.storage.by_parts = by_parts;
    return layout;
}

struct layout layout_packed(struct layout layout, const int order[AXES])
{
    for (int place = 0; place < AXES; place++)
        layout.storage.order[place] = order[place];
    layout.storage.given_strides = false;
    memset(layout.storage.pitch, 0, sizeof layout.storage.pitch);
    return layout;
}

static struct range cut_range(struct cut cut, int64_t n, int rank)
{
    const int64_t part = rank / cut.every % cut.parts;
    if (cut.cyclic) return (struct range){part, ceil_div(max64(0, n - part), cut.parts), cut.parts};
    const int64_t block = ceil_div(n, cut.parts), start = min64(n, part * block);
    return (struct range){start, min64(block, n - start), 1};
}

/* The ranges of a rank's share, and any strides that the caller has given with them. */
static struct patch find_share(const struct layout *layout, int rank)
{
    const struct distribution *distribution = &layout->distribution;
    struct patch patch = {0};
    if (!distribution->given) {
        for (int axis = 0; axis < AXES; axis++)
            patch.range[axis] = cut_range(distribution->cut[axis], layout->n[axis], rank);
        return patch;
    }
    patch = distribution->given[rank];
    const bool empty = patch_volume(&patch) == 0;
    for (int axis = 0; axis < AXES && !empty; axis++)
        if (distribution->given_whole & AXIS(axis)) /* its length may have changed since */
            patch.range[axis] = (struct range){0, layout->n[axis], 1};
    return patch;
}

static struct patch place_share(struct patch patch, const struct storage *storage)
{
    if (!storage->given_strides) {
        struct patch room = patch;
        for (int axis = 0; axis < AXES; axis++)
            if (storage->pitch[axis]) room.range[axis].count = storage->pitch[axis];
        room = patch_packed(room, storage->order);
        memcpy(patch.stride, room.stride, sizeof patch.stride);
    }
    if (storage->paired) patch.range[storage->real_axis].count /= 2;
    for (int axis = 0; axis < AXES && storage->paired; axis++)
        if (axis != storage->real_axis) patch.stride[axis] /= 2;
    for (int axis = 0; axis < TUPLE_AXIS && storage->by_parts; axis++)
        patch.stride[axis] *= 2;
    if (storage->by_parts) patch.range[TUPLE_AXIS].count *= 2;
    return patch;
}

struct patch layout_patch(const struct layout *layout, int rank)
{
    return place_share(find_share(layout, rank), &layout->storage);
}

int64_t layout_volume(const struct layout *layout, int rank)
{
    const struct patch patch = layout_patch(layout, rank);
    return patch_volume(&patch);
}

axis_set layout_whole_axes(const struct layout *layout)
{
    if (layout->distribution.given) return layout->distribution.given_whole;
    axis_set whole = 0;
    for (int axis = 0; axis < AXES; axis++)
        if (layout->distribution.cut[axis].parts == 1 || layout->n[axis] == 1) whole |= AXIS(axis);
    return whole;
}

bool layout_is_packed(const struct layout *layout, int ranks)
{
    bool may_have_gaps = layout->storage.given_strides;
    for (int axis = 0; axis < AXES; axis++)
        may_have_gaps |= layout->storage.pitch[axis] != 0;
    for (int rank = 0; rank < ranks && may_have_gaps; rank++) {
        const struct patch patch = layout_patch(layout, rank);
        const struct patch packed = patch_packed(patch, layout->storage.order);
        for (int axis = 0; axis < AXES && patch_volume(&patch) > 0; axis++)
            if (patch.range[axis].count > 1 && patch.stride[axis] != packed.stride[axis])
                return false;
    }
    return true;
}

bool layout_can_pair(const struct layout *layout, int axis, int ranks)
{
    for (int rank = 0; rank < ranks; rank++) {
        const struct patch patch = layout_patch(layout, rank);
        for (int other = 0; other < AXES && patch_volume(&patch) > 0; other++)
            if (other == axis ? patch.stride[axis] != 1
                              : patch.range[other].count > 1 && patch.stride[other] % 2 != 0)
                return false;
    }
    return true;
}
