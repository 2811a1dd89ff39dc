#include "problem/public_box.h"

#include "base/integer.h"

bool spec_box_has_two_digits(const struct spec *spec, wefft_side side)
{
    return spec->problem.ndim == 1 && spec->problem.order == WEFFT_TRANSPOSED &&
           spec_domain(spec, side) == WEFFT_OUTPUT;
}

int64_t spec_value_bytes(const struct spec *spec, wefft_side side)
{
    const size_t chosen = spec_own_value_bytes(spec, side);
    const wefft_format format = spec_format(spec, side);
    if (chosen) return (int64_t)chosen;
    return format == WEFFT_BYTES ? 1
                                 : spec_real_bytes(spec) * (format == WEFFT_INTERLEAVED ? 2 : 1);
}

int64_t spec_element_bytes(const struct spec *spec)
{
    const wefft_format format = spec->problem.output_format;
    return format == WEFFT_BYTES ? 1 : spec_real_bytes(spec) * (format == WEFFT_REALS ? 1 : 2);
}

int64_t spec_intermediate_bytes(const struct spec *spec, int rank)
{
    int64_t volume = 0;
    for (int i = 0; i < spec->in_place.count; i++)
        volume = max64(volume, layout_volume(&spec->in_place.intermediate[i], rank));
    return volume * spec_element_bytes(spec);
}

int64_t spec_used_bytes(const struct spec *spec, wefft_side side, int rank)
{
    const struct box local = layout_box(&spec->side[side], rank);
    return box_extent(&local) * spec_value_bytes(spec, side);
}

/* An operator's last row keeps its padding, as that of a transform does for its spectrum's sake. */
static int64_t padded_volume(const struct spec *spec, wefft_side side, int rank)
{
    if (!spec_is_operator(spec) || spec->real_axis == NO_AXIS) return 0;
    const struct layout *layout = &spec->side[side];
    return layout_volume(layout, rank) / layout->n[spec->real_axis] *
           layout->storage.pitch[spec->real_axis];
}

static int64_t side_bytes(const struct spec *spec, wefft_side side, int rank)
{
    const int64_t least = max64(1, padded_volume(spec, side, rank)) * spec_value_bytes(spec, side);
    const struct box ghosted = layout_ghosted_box(&spec->side[side], rank);
    return max64(spec_planes(spec, side) *
                     max64(box_extent(&ghosted) * spec_value_bytes(spec, side), least),
                 spec_intermediate_bytes(spec, rank));
}

/* A box as callers count it: in whole tuples, and with any digits weighted. */
static struct box in_public_units(const struct layout *layout, const int64_t *digit, int rank)
{
    struct box local = layout_box(layout, rank);
    for (int axis = 0; axis < TUPLE_AXIS; axis++)
        local.stride[axis] /= layout->n[TUPLE_AXIS];
    local.offset /= layout->n[TUPLE_AXIS];
    for (int axis = 0; axis < 2 && digit; axis++) {
        local.range[axis].start *= digit[axis];
        local.range[axis].step *= digit[axis];
    }
    return local;
}

static wefft_box box_of(const struct spec *spec, const struct layout *layout, const int64_t *digit,
                        int rank)
{
    const struct box local = in_public_units(layout, digit, rank);
    wefft_box box = {.ndim = digit ? 2 : spec->problem.ndim,
                     .batch_stride = local.stride[BATCH_AXIS],
                     .offset = local.offset};
    for (int axis = 0; axis < box.ndim; axis++) {
        box.start[axis] = local.range[axis].start;
        box.count[axis] = local.range[axis].count;
        box.step[axis] = local.range[axis].step;
        box.stride[axis] = local.stride[axis];
    }
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        box.outer_stride[outer] = local.stride[BATCH_AXIS + 1 + outer];
    return box;
}

static wefft_kernel_box kernel_box_of(const struct spec *spec, wefft_side domain,
                                      const struct layout *layout, const int64_t *digit, int rank)
{
    const struct box local = in_public_units(layout, digit, rank);
    wefft_kernel_box box = {.items = 1, .summed = digit != NULL};
    for (int place = AXES - 1; place >= 0; place--) {
        const int axis = layout->storage.order[place];
        if (axis == TUPLE_AXIS) continue;
        box.axis[axis].start = local.range[axis].start;
        box.axis[axis].count = local.range[axis].count;
        box.axis[axis].step = local.range[axis].step;
        box.axis[axis].stride = local.stride[axis];
        box.axis[axis].every = max64(1, box.items);
        box.axis[axis].period = spec_period(spec, domain, axis);
        box.items *= local.range[axis].count;
    }
    box.axis[BATCH_AXIS].start = local.offset;
    return box;
}

wefft_box spec_box(const struct spec *spec, wefft_side side, int rank)
{
    const int64_t digit[2] = {1, spec->side[side].n[0]};
    const wefft_side other = side == WEFFT_INPUT ? WEFFT_OUTPUT : WEFFT_INPUT;
    wefft_box box =
        box_of(spec, &spec->side[side], spec_box_has_two_digits(spec, side) ? digit : NULL, rank);
    box.bytes = (size_t)max64(side_bytes(spec, side, rank),
                              spec->problem.in_place ? side_bytes(spec, other, rank) : 0);
    return box;
}

wefft_kernel_box spec_kernel_box(const struct spec *spec, wefft_side side, int rank)
{
    const int64_t digit[2] = {1, spec->side[side].n[0]};
    return kernel_box_of(spec, spec_domain(spec, side), &spec->side[side],
                         spec_box_has_two_digits(spec, side) ? digit : NULL, rank);
}

/* All batches share the table. Digits count every mode of the transform, kept or not. */
struct table_box spec_table_box(const struct spec *spec, const struct layout *table,
                                const int64_t *digit, int rank)
{
    struct table_box boxes = {box_of(spec, table, digit, rank),
                              kernel_box_of(spec, spec->pointwise.side, table, digit, rank)};
    boxes.box.batch_stride = max64(1, layout_volume(table, rank));
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        boxes.box.outer_stride[outer] = 0;
    boxes.box.bytes = (size_t)(boxes.box.batch_stride * spec_real_bytes(spec) *
                               (spec_pointwise_is_real(spec) ? 1 : 2));
    if (digit && boxes.kernel_box.axis[0].period) boxes.kernel_box.axis[0].period = spec->axis[0].n;
    return boxes;
}
