#include "plan/layout.h"

#include "base/integer.h"

struct layout layout_whole(int ndim, const int64_t *n, int64_t batch)
{
    struct layout layout = {0};
    for (int axis = 0; axis < AXES; axis++) {
        layout.n[axis] = axis < ndim ? n[axis] : 1;
        layout.cut[axis] = (struct cut){.parts = 1, .every = 1};
        layout.order[axis] = (axis + BATCH_AXIS) % AXES;
    }
    layout.n[BATCH_AXIS] = batch;
    return layout;
}

struct layout layout_cut(struct layout layout, int axis, int parts, int every)
{
    layout.cut[axis] = (struct cut){.parts = parts, .every = every};
    return layout;
}

struct layout layout_swapped(struct layout layout, int axis, int other)
{
    for (int *place = layout.order; place < layout.order + AXES; place++)
        if (*place == axis || *place == other) *place = axis + other - *place;
    return layout;
}

struct layout layout_folded(struct layout layout, int64_t fold, int fold_axis)
{
    layout.fold = fold;
    layout.fold_axis = fold_axis;
    return fold_axis == 0 ? layout_swapped(layout, 0, 1) : layout;
}

static struct range cut_range(struct cut cut, int64_t n, int rank)
{
    const int64_t part = rank / cut.every % cut.parts;
    if (cut.cyclic) return (struct range){part, ceil_div(max64(0, n - part), cut.parts), cut.parts};
    const int64_t block = ceil_div(n, cut.parts), start = min64(n, part * block);
    return (struct range){start, min64(block, n - start), 1};
}

struct patch layout_patch(const struct layout *layout, int rank)
{
    struct patch patch = {0};
    for (int axis = 0; axis < AXES; axis++)
        patch.range[axis] = cut_range(layout->cut[axis], layout->n[axis], rank);
    return patch_packed(patch, layout->order);
}

/* Cuts axis 0 into rows. Its step divides the length of a row. */
static int fold_patch(const struct patch *flat, int64_t fold, int along, struct patch *patches)
{
    const struct range all = flat->range[0];
    const int64_t full_row = fold / all.step;
    int count = 0;
    for (int64_t done = 0; done < all.count; count++) {
        const int64_t index = all.start + done * all.step, column = index % fold;
        const int64_t columns = min64(all.count - done, ceil_div(fold - column, all.step));
        const int64_t rows = columns == full_row ? (all.count - done) / full_row : 1;
        struct patch *patch = &patches[count];
        *patch = *flat;
        patch->range[along] = (struct range){column, columns, all.step};
        patch->range[1 - along] = (struct range){index / fold, rows, 1};
        patch->stride[along] = flat->stride[0];
        patch->stride[1 - along] = flat->stride[0] * full_row;
        patch->offset += done * flat->stride[0];
        done += rows * columns;
    }
    return count;
}

int layout_patches(const struct layout *layout, int rank, struct patch patches[MAX_PATCHES])
{
    const struct patch patch = layout_patch(layout, rank);
    if (patch_volume(&patch) == 0) return 0;
    if (layout->fold) return fold_patch(&patch, layout->fold, layout->fold_axis, patches);
    patches[0] = patch;
    return 1;
}

static bool same_box(const struct patch *a, const struct patch *b)
{
    for (int axis = 0; axis < AXES; axis++) {
        const struct range x = a->range[axis], y = b->range[axis];
        if (x.start != y.start || x.count != y.count || (x.count > 1 && x.step != y.step))
            return false;
    }
    return true;
}

bool layout_same_shares(const struct layout *a, const struct layout *b, int ranks)
{
    for (int rank = 0; rank < ranks; rank++) {
        struct patch in_a[MAX_PATCHES], in_b[MAX_PATCHES];
        const int count = layout_patches(a, rank, in_a);
        if (count != layout_patches(b, rank, in_b)) return false;
        for (int i = 0; i < count; i++)
            if (!same_box(&in_a[i], &in_b[i])) return false;
    }
    return true;
}

axis_set layout_whole_axes(const struct layout *layout)
{
    axis_set whole = 0;
    for (int axis = 0; axis < AXES; axis++)
        if (layout->cut[axis].parts == 1 || layout->n[axis] == 1) whole |= AXIS(axis);
    return whole;
}

int64_t patch_volume(const struct patch *patch)
{
    int64_t volume = 1;
    for (int axis = 0; axis < AXES; axis++)
        volume *= patch->range[axis].count;
    return volume;
}

int64_t patch_extent(const struct patch *patch)
{
    if (patch_volume(patch) == 0) return 0;
    int64_t extent = patch->offset + 1;
    for (int axis = 0; axis < AXES; axis++)
        extent += (patch->range[axis].count - 1) * patch->stride[axis];
    return extent;
}

struct patch patch_packed(struct patch patch, const int order[AXES])
{
    int64_t stride = 1;
    for (int place = AXES - 1; place >= 0; place--) {
        patch.stride[order[place]] = stride;
        stride *= max64(1, patch.range[order[place]].count);
    }
    patch.offset = 0;
    return patch;
}

/* The steps are equal, or one of them is 1. */
static struct range common_range(struct range a, struct range b)
{
    if (a.step < b.step) return common_range(b, a);
    const int64_t first = ceil_div(max64(0, b.start - a.start), a.step);
    const int64_t end = ceil_div(max64(0, b.start + b.count * b.step - a.start), a.step);
    const bool in_phase = (a.start - b.start) % b.step == 0;
    const int64_t count = in_phase ? max64(0, min64(a.count, end) - first) : 0;
    return (struct range){a.start + first * a.step, count, a.step};
}

struct patch patch_within(const struct patch *patch, const struct patch *other)
{
    struct patch part = *patch;
    for (int axis = 0; axis < AXES; axis++) {
        const struct range all = patch->range[axis], common = common_range(all, other->range[axis]);
        part.range[axis] = common;
        part.offset += (common.start - all.start) / all.step * patch->stride[axis];
        part.stride[axis] *= common.step / all.step;
    }
    return part;
}
