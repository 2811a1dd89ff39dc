#include "problem/own_boxes.h"

#include <inttypes.h>
#include <string.h>

#include "base/integer.h"
#include "base/text.h"
#include "problem/check.h"
#include "problem/decomposition.h"
#include "problem/public_box.h"
#include "problem/view.h"

static const char *box_name(const struct spec *spec, wefft_side side)
{
    return spec_domain(spec, side) == WEFFT_INPUT ? "input_box" : "output_box";
}

static wefft_status read_ranges(const struct spec *spec, wefft_side side, const wefft_box *box,
                                struct box *local)
{
    const int64_t *n = spec->side[side].n;
    const bool two_factors = spec_box_has_two_digits(spec, side);
    if (box->ndim != spec->problem.ndim + two_factors)
        return FAIL(WEFFT_INVALID, "%s has %d axes instead of %d", box_name(spec, side), box->ndim,
                    spec->problem.ndim + two_factors);
    for (int axis = 0; axis < AXES; axis++) {
        struct range *range = &local->range[axis];
        *range = (struct range){0, n[axis], 1};
        if (axis >= box->ndim) continue;
        *range = (struct range){box->start[axis], box->count[axis], box->step[axis]};
        if (range->step == 0 || (two_factors && axis == 1 && range->step == n[0])) range->step = 1;
        if (range->start < 0 || range->count < 0 || range->step < 0 ||
            (range->count > 0 &&
             saturating_mul(range->count - 1, range->step) >= n[axis] - range->start))
            return FAIL(WEFFT_INVALID,
                        "%s has start %" PRId64 ", count %" PRId64 " and step %" PRId64
                        " on axis %d, whose length is %" PRId64,
                        box_name(spec, side), range->start, range->count, box->step[axis], axis,
                        n[axis]);
        if (range->count == 0) range->start = min64(range->start, n[axis]);
        if (range->count <= 1) range->step = 1;
    }
    return WEFFT_OK;
}

/* Each stride must clear all that the smaller ones span. */
static wefft_status check_strides(const char *name, const struct box *local, int order[AXES])
{
    int64_t span = 1;
    box_sort_axes(local, order);
    for (int place = AXES - 1; place >= 0 && box_volume(local) > 0; place--) {
        const int axis = order[place];
        if (local->range[axis].count == 1) continue;
        if (local->stride[axis] < span)
            return FAIL(WEFFT_INVALID, "the strides of %s overlap, or are not positive", name);
        const int64_t reach = saturating_mul(local->range[axis].count - 1, local->stride[axis]);
        if (reach > MOST_ELEMENTS - span)
            return FAIL(WEFFT_INVALID, "the strides of %s span more than 2^54 elements", name);
        span += reach;
    }
    return WEFFT_OK;
}

wefft_status own_box_read(const struct spec *spec, wefft_side side, const wefft_box *box,
                          struct box *local)
{
    struct layout c_order = decomposition_whole(spec, side);
    *local = (struct box){0};
    TRY(read_ranges(spec, side, box, local));

    /* The strides must leave room for the ghost cells too. */
    const struct box own = *local;
    if (box_volume(&own) > 0) *local = box_widened(own, spec->side[side].storage.halo);
    bool chosen = false;
    for (int axis = 0; axis < TUPLE_AXIS; axis++) {
        const int64_t stride = axis < box->ndim     ? box->stride[axis]
                               : axis < BATCH_AXIS  ? 0
                               : axis == BATCH_AXIS ? box->batch_stride
                                                    : box->outer_stride[axis - BATCH_AXIS - 1];
        local->stride[axis] =
            saturating_mul(min64(max64(0, stride), MOST_ELEMENTS), spec->problem.tuple);
        chosen = chosen || stride != 0;
    }
    local->stride[TUPLE_AXIS] = 1;
    if (!chosen) *local = box_packed(*local, c_order.storage.order);

    /* A batch stride of 0 means that the arrays follow one another. */
    struct box inner = *local;
    for (int axis = BATCH_AXIS; axis < TUPLE_AXIS; axis++)
        if (local->stride[axis] == 0) inner.range[axis].count = 1;
    TRY(check_strides(box_name(spec, side), &inner, c_order.storage.order));
    for (int axis = BATCH_AXIS; axis < TUPLE_AXIS; axis++) {
        if (local->stride[axis] != 0) continue;
        inner.stride[axis] = local->stride[axis] = max64(1, box_extent(&inner));
        inner.range[axis] = local->range[axis];
        TRY(check_strides(box_name(spec, side), &inner, c_order.storage.order));
    }
    memcpy(local->range, own.range, sizeof own.range);
    return WEFFT_OK;
}

static int64_t volume_held(const struct box *boxes, int ranks, const struct box *region)
{
    int64_t volume = 0;
    for (int rank = 0; rank < ranks; rank++) {
        const struct box common = box_within(region, &boxes[rank]);
        volume = min64(volume + box_volume(&common), 2 * MOST_ELEMENTS);
    }
    return volume;
}

/* Halves a region that is not all held until one element is left, and finds who is next to it. */
static wefft_status name_hole(const struct spec *spec, wefft_side side, const struct box *boxes,
                              struct box hole)
{
    char where[256] = "";
    for (int axis = 0; axis < spec->problem.ndim; axis++) {
        struct range *range = &hole.range[axis];
        while (range->count > 1) {
            const int64_t count = range->count;
            range->count /= 2;
            if (volume_held(boxes, spec->ranks, &hole) >= box_volume(&hole))
                *range = (struct range){range->start + range->count, count - range->count, 1};
        }
        text_append(where, sizeof where, "%s%" PRId64, axis ? ", " : "", range->start);
    }
    int nearest = 0;
    int64_t least = INT64_MAX;
    for (int rank = 0; rank < spec->ranks; rank++) {
        int64_t distance = 0;
        for (int axis = 0; axis < spec->problem.ndim; axis++) {
            const struct range held = boxes[rank].range[axis];
            const int64_t at = hole.range[axis].start;
            distance += max64(0, max64(held.start - at, at - (held.start + held.count - 1)));
        }
        if (box_volume(&boxes[rank]) == 0 || distance >= least) continue;
        least = distance;
        nearest = rank;
    }
    return FAIL(WEFFT_INVALID, "no rank's %s holds element (%s); that of rank %d is the nearest",
                box_name(spec, side), where, nearest);
}

static wefft_status check_tiling(const struct spec *spec, wefft_side side, const struct box *boxes,
                                 int rank)
{
    for (int other = 0; other < spec->ranks; other++) {
        bool stepped =
            spec->side[side].distribution.cut[0].cyclic || spec_box_has_two_digits(spec, side);
        for (int axis = 0; axis < AXES; axis++)
            stepped = stepped || boxes[other].range[axis].step > 1;
        if (stepped)
            return FAIL(WEFFT_UNSUPPORTED,
                        "%s has a step above 1, or is in cyclic or transposed 1D order; such a box "
                        "must keep the start, count and step that wefft gives it",
                        box_name(spec, side));
        const struct box common = box_within(&boxes[rank], &boxes[other]);
        if (other != rank && box_volume(&common) > 0)
            return FAIL(WEFFT_INVALID, "the %s of rank %d overlaps that of rank %d",
                        box_name(spec, side), rank, other);
    }
    const struct layout whole = decomposition_whole(spec, side);
    const struct box all = layout_box(&whole, 0);
    if (volume_held(boxes, spec->ranks, &all) >= box_volume(&all)) return WEFFT_OK;
    return name_hole(spec, side, boxes, all);
}

wefft_status own_boxes_adopt(struct spec *spec, wefft_side side, const struct box *boxes, int rank)
{
    const struct layout given = layout_given(spec->side[side], boxes, spec->ranks);
    if (!layout_same_boxes(&given, &spec->side[side], spec->ranks))
        TRY(check_tiling(spec, side, boxes, rank));
    spec->side[side] = given;
    return WEFFT_OK;
}
