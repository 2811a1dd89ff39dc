#include "plan/layout.h"

#include "base/integer.h"

struct layout layout_whole(const wefft_problem *problem, int ndim, const int64_t *n)
{
    struct layout layout = {0};
    for (int axis = 0; axis < AXES; axis++) {
        layout.n[axis] = axis < ndim ? n[axis] : 1;
        layout.cut[axis] = (struct cut){.parts = 1, .every = 1};
        const int batch_axes = TUPLE_AXIS - BATCH_AXIS;
        layout.order[axis] = axis < batch_axes ? TUPLE_AXIS - 1 - axis : axis - batch_axes;
    }
    layout.order[TUPLE_AXIS] = TUPLE_AXIS;
    layout.n[TUPLE_AXIS] = problem->tuple;
    layout.n[BATCH_AXIS] = problem->batch;
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        layout.n[BATCH_AXIS + 1 + outer] = problem->outer_batch[outer];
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

    /* Axis 1 was unused, so it can take any place: it goes next to axis 0. */
    const struct layout flat = layout;
    int *next = layout.order;
    for (int place = 0; place < AXES; place++) {
        if (flat.order[place] == 0) *next++ = 1 - fold_axis;
        if (flat.order[place] != 1)
            *next++ = flat.order[place] == 0 ? fold_axis : flat.order[place];
    }
    return layout;
}

struct layout layout_paired(struct layout layout, int axis)
{
    layout.paired = true;
    layout.real_axis = axis;
    return layout;
}

struct layout layout_packed(struct layout layout, const int order[AXES])
{
    for (int place = 0; place < AXES; place++)
        layout.order[place] = order[place];
    layout.given_strides = false;
    layout.padded = 0;
    return layout;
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
    struct patch patch = layout->given ? layout->given[rank] : (struct patch){0};
    const bool empty = layout->given && patch_volume(&patch) == 0;
    for (int axis = 0; axis < AXES && !empty; axis++) {
        if (!layout->given)
            patch.range[axis] = cut_range(layout->cut[axis], layout->n[axis], rank);
        else if (layout->given_whole & AXIS(axis)) /* its length may have changed since */
            patch.range[axis] = (struct range){0, layout->n[axis], 1};
    }
    int64_t *reals = &patch.range[layout->real_axis].count;
    const int64_t count = *reals;
    if (layout->padded) *reals = layout->padded;
    if (!layout->given_strides) patch = patch_packed(patch, layout->order);
    *reals = layout->paired ? count / 2 : count;
    for (int axis = 0; axis < AXES && layout->paired; axis++)
        if (axis != layout->real_axis) patch.stride[axis] /= 2;
    return patch;
}

int64_t layout_volume(const struct layout *layout, int rank)
{
    const struct patch patch = layout_patch(layout, rank);
    return patch_volume(&patch);
}

/* The rows from `first` to `last` of `half` that it has, as the conjugates of other elements:
 * the last elements of each row, backwards, stand for `columns`. */
static int reflect_rows(const struct patch *half, int64_t rows, int64_t first, int64_t last,
                        struct range columns, struct patch *image)
{
    const struct range held = half->range[0];
    first = max64(first, held.start);
    last = min64(last, held.start + held.count - 1);
    *image = *half;
    image->conjugated = true;
    image->range[0] = (struct range){(rows - last) % rows, last - first + 1, 1};
    image->range[1] = columns;
    image->offset +=
        (last - held.start) * half->stride[0] + (half->range[1].count - 1) * half->stride[1];
    image->stride[0] = -half->stride[0];
    image->stride[1] = -half->stride[1];
    return first <= last && columns.count > 0;
}

/* Mode k0 + n0 k1 is the conjugate of mode (n0 - k0) + n0 (n1 - 1 - k1). */
static int reflect_patch(const struct layout *layout, const struct patch *half,
                         struct patch *patches)
{
    const int64_t n0 = layout->reflected, n1 = layout->n[1];
    int count = 1;
    patches[0] = *half;
    count += reflect_rows(half, n0, 1, (n0 - 1) / 2, half->range[1], &patches[count]);
    if (!layout->twice) return count;
    count += reflect_rows(half, n0, 0, 0, (struct range){1, (n1 - 1) / 2, 1}, &patches[count]);
    return count + reflect_rows(half, n0, ceil_div(n0, 2), n0 / 2, (struct range){0, n1 / 2, 1},
                                &patches[count]);
}

/* Cuts axis 0 into a part of a row, whole rows and a part of a row. Its step divides a row. */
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
    if (layout->reflected) return reflect_patch(layout, &patch, patches);
    patches[0] = patch;
    return 1;
}

bool layout_same_shares(const struct layout *a, const struct layout *b, int ranks)
{
    for (int rank = 0; rank < ranks; rank++) {
        struct patch in_a[MAX_PATCHES], in_b[MAX_PATCHES];
        const int count = layout_patches(a, rank, in_a);
        if (count != layout_patches(b, rank, in_b)) return false;
        for (int i = 0; i < count; i++)
            if (!patch_same_box(&in_a[i], &in_b[i]) || in_a[i].conjugated != in_b[i].conjugated)
                return false;
    }
    return true;
}

axis_set layout_whole_axes(const struct layout *layout)
{
    if (layout->given) return layout->given_whole;
    axis_set whole = 0;
    for (int axis = 0; axis < AXES; axis++)
        if (layout->cut[axis].parts == 1 || layout->n[axis] == 1) whole |= AXIS(axis);
    return whole;
}

bool layout_is_packed(const struct layout *layout, int ranks)
{
    for (int rank = 0; rank < ranks && (layout->given_strides || layout->padded); rank++) {
        const struct patch patch = layout_patch(layout, rank);
        const struct patch packed = patch_packed(patch, layout->order);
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

struct axis_form layout_numbering(const struct layout *layout)
{
    struct axis_form form = {.weight = {[TUPLE_AXIS] = 1}};
    int64_t weight = layout->n[TUPLE_AXIS];
    for (int place = 0; place < TUPLE_AXIS; place++) {
        const int axis = place < BATCH_AXIS ? BATCH_AXIS - 1 - place : place;
        form.weight[axis] = weight;
        weight *= layout->n[axis];
    }
    if (layout->fold || layout->digit_reversed) {
        const int fast = layout->digit_reversed ? 0 : layout->fold_axis;
        form.weight[fast] = layout->n[TUPLE_AXIS];
        form.weight[1 - fast] = form.weight[fast] * (layout->fold ? layout->fold : layout->n[0]);
    }
    return form;
}
