#include "problem/box.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"

int64_t box_volume(const struct box *box)
{
    int64_t volume = 1;
    for (int axis = 0; axis < AXES; axis++)
        volume *= box->range[axis].count;
    return volume;
}

int64_t box_extent(const struct box *box)
{
    if (box_volume(box) == 0) return 0;
    int64_t extent = box->offset + 1;
    for (int axis = 0; axis < AXES; axis++)
        extent += (box->range[axis].count - 1) * max64(0, box->stride[axis]);
    return extent;
}

struct box box_packed(struct box box, const int order[AXES])
{
    int64_t stride = 1;
    for (int place = AXES - 1; place >= 0; place--) {
        box.stride[order[place]] = stride;
        stride *= max64(1, box.range[order[place]].count);
    }
    box.offset = 0;
    return box;
}

struct box box_widened(struct box box, const int64_t halo[WEFFT_MAX_DIMS])
{
    for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++) {
        box.range[axis].start -= halo[axis];
        box.range[axis].count += 2 * halo[axis];
        box.offset -= halo[axis] * box.stride[axis];
    }
    return box;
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

void box_narrow(struct box *box, int axis, struct range range)
{
    const struct range all = box->range[axis], common = common_range(all, range);
    const int64_t skipped = common.start - all.start;
    box->range[axis] = common;
    box->offset += (all.step > 1 ? skipped / all.step : skipped) * box->stride[axis];
    if (all.step == 1) box->stride[axis] *= common.step;
}

struct box box_within(const struct box *box, const struct box *other)
{
    struct box part = *box;
    for (int axis = 0; axis < AXES; axis++)
        if (memcmp(&part.range[axis], &other->range[axis], sizeof(struct range)) != 0)
            box_narrow(&part, axis, other->range[axis]);
    return part;
}

int64_t box_overlap(const struct box *box, const struct box *other)
{
    int64_t volume = 1;
    for (int axis = 0; axis < AXES && volume > 0; axis++)
        volume *= common_range(box->range[axis], other->range[axis]).count;
    return volume;
}

int64_t box_overlap_span(const struct box *box, const struct box *other)
{
    int64_t span = 1;
    for (int axis = 0; axis < AXES; axis++) {
        const struct range all = box->range[axis];
        if (all.count == 1) continue;
        const struct range common = common_range(all, other->range[axis]);
        span += (common.count - 1) * llabs(box->stride[axis]) * (all.step == 1 ? common.step : 1);
    }
    return span;
}

bool box_same_ranges(const struct box *a, const struct box *b)
{
    for (int axis = 0; axis < AXES; axis++)
        if (!range_equal(a->range[axis], b->range[axis])) return false;
    return true;
}

struct box box_ascending(struct box box)
{
    for (int axis = 0; axis < AXES; axis++) {
        box.offset += (box.range[axis].count - 1) * min64(0, box.stride[axis]);
        box.stride[axis] = llabs(box.stride[axis]);
    }
    return box;
}

void box_sort_axes(const struct box *box, int order[AXES])
{
    for (int *slow = order; slow < order + AXES; slow++)
        for (int *fast = slow + 1; fast < order + AXES; fast++) {
            const int a = *slow, b = *fast;
            if (box->range[a].count > 1 && box->range[b].count > 1 &&
                box->stride[a] < box->stride[b]) {
                *slow = b;
                *fast = a;
            }
        }
}

struct region box_region(const struct box *box, const int order[AXES], int64_t element_bytes)
{
    struct region region = {.offset = box->offset * element_bytes,
                            .levels = 1,
                            .count = {element_bytes},
                            .stride = {1}};
    for (int place = AXES - 1; place >= 0; place--) {
        const int64_t count = box->range[order[place]].count;
        const int64_t stride = box->stride[order[place]] * element_bytes;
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

struct region box_span(const struct box *box, int64_t element_bytes)
{
    int order[AXES];
    for (int axis = 0; axis < AXES; axis++)
        order[axis] = axis;
    box_sort_axes(box, order);
    return box_region(box, order, element_bytes);
}

int64_t region_bytes(const struct region *region)
{
    int64_t bytes = 1;
    for (int level = 0; level < region->levels; level++)
        bytes *= region->count[level];
    return bytes;
}
