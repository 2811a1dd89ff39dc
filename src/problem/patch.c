#include "problem/patch.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"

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
        extent += (patch->range[axis].count - 1) * max64(0, patch->stride[axis]);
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

/* The steps are equal, or that of `b` is 1. */
static struct range common_steps(struct range a, struct range b)
{
    const int64_t first = ceil_div(max64(0, b.start - a.start), a.step);
    const int64_t end = ceil_div(max64(0, b.start + b.count * b.step - a.start), a.step);
    const bool in_phase = (a.start - b.start) % b.step == 0;
    const int64_t count = in_phase ? max64(0, min64(a.count, end) - first) : 0;
    return (struct range){a.start + first * a.step, count, a.step};
}

static inline struct range common_range(struct range a, struct range b)
{
    if (a.step > 1 || b.step > 1) return a.step < b.step ? common_steps(b, a) : common_steps(a, b);
    const int64_t start = max64(a.start, b.start);
    return (struct range){start, max64(0, min64(a.start + a.count, b.start + b.count) - start), 1};
}

void patch_narrow(struct patch *patch, int axis, struct range range)
{
    const struct range all = patch->range[axis], common = common_range(all, range);
    const int64_t skipped = common.start - all.start;
    patch->range[axis] = common;
    patch->offset += (all.step > 1 ? skipped / all.step : skipped) * patch->stride[axis];
    if (all.step == 1) patch->stride[axis] *= common.step;
}

struct patch patch_within(const struct patch *patch, const struct patch *other)
{
    struct patch part = *patch;
    for (int axis = 0; axis < AXES; axis++)
        if (memcmp(&part.range[axis], &other->range[axis], sizeof(struct range)) != 0)
            patch_narrow(&part, axis, other->range[axis]);
    return part;
}

int64_t patch_overlap(const struct patch *patch, const struct patch *other)
{
    int64_t volume = 1;
    for (int axis = 0; axis < AXES && volume > 0; axis++)
        volume *= common_range(patch->range[axis], other->range[axis]).count;
    return volume;
}

bool patch_same_box(const struct patch *a, const struct patch *b)
{
    for (int axis = 0; axis < AXES; axis++) {
        const struct range x = a->range[axis], y = b->range[axis];
        if (x.start != y.start || x.count != y.count || (x.count > 1 && x.step != y.step))
            return false;
    }
    return true;
}

struct patch patch_ascending(struct patch patch)
{
    for (int axis = 0; axis < AXES; axis++) {
        patch.offset += (patch.range[axis].count - 1) * min64(0, patch.stride[axis]);
        patch.stride[axis] = llabs(patch.stride[axis]);
    }
    return patch;
}

void patch_sort_axes(const struct patch *patch, int order[AXES])
{
    for (int *slow = order; slow < order + AXES; slow++)
        for (int *fast = slow + 1; fast < order + AXES; fast++) {
            const int a = *slow, b = *fast;
            if (patch->range[a].count > 1 && patch->range[b].count > 1 &&
                patch->stride[a] < patch->stride[b]) {
                *slow = b;
                *fast = a;
            }
        }
}

struct region patch_region(const struct patch *patch, const int order[AXES], int64_t element_bytes)
{
    struct region region = {.offset = patch->offset * element_bytes,
                            .levels = 1,
                            .count = {element_bytes},
                            .stride = {1}};
    for (int place = AXES - 1; place >= 0; place--) {
        const int64_t count = patch->range[order[place]].count;
        const int64_t stride = patch->stride[order[place]] * element_bytes;
        const int top = region.levels - 1;
        if (count == 1 || stride == region.count[top] * region.stride[top]) {
            region.count[top] *= count;
        } else {
            region.count[region.levels] = count;
            region.stride[region.levels++] = stride;
        }
    }
    return region;
}

struct region patch_span(const struct patch *patch, int64_t element_bytes)
{
    int order[AXES];
    for (int axis = 0; axis < AXES; axis++)
        order[axis] = axis;
    patch_sort_axes(patch, order);
    return patch_region(patch, order, element_bytes);
}

int64_t region_bytes(const struct region *region)
{
    int64_t bytes = 1;
    for (int level = 0; level < region->levels; level++)
        bytes *= region->count[level];
    return bytes;
}
