#include "problem/boxes.h"

#include "base/integer.h"

bool spec_box_has_two_digits(const struct spec *spec, wefft_side side)
{
    return spec->problem.ndim == 1 && spec->problem.order == WEFFT_TRANSPOSED &&
           side == WEFFT_OUTPUT;
}

int64_t spec_value_bytes(const struct spec *spec, wefft_side side)
{
    const wefft_problem *problem = &spec->problem;
    const size_t chosen =
        side == WEFFT_INPUT ? problem->input_value_bytes : problem->output_value_bytes;
    const wefft_format format = spec_format(spec, side);
    if (chosen) return (int64_t)chosen;
    return format == WEFFT_BYTES ? 1
                                 : spec_real_bytes(spec) * (format == WEFFT_INTERLEAVED ? 2 : 1);
}

int64_t spec_intermediate_volume(const struct spec *spec, int rank)
{
    int64_t volume = 0;
    for (int i = 0; i < spec->intermediates.count; i++)
        volume = max64(volume, layout_volume(&spec->intermediates.layout[i], rank));
    return volume;
}

int64_t spec_used_bytes(const struct spec *spec, wefft_side side, int rank)
{
    const struct patch patch = layout_patch(&spec->side[side], rank);
    return patch_extent(&patch) * spec_value_bytes(spec, side);
}

static int64_t side_bytes(const struct spec *spec, wefft_side side, int rank)
{
    const int64_t least =
        max64(1, spec_intermediate_volume(spec, rank)) * spec_value_bytes(spec, side);
    return spec_planes(spec, side) * max64(spec_used_bytes(spec, side, rank), least);
}

wefft_box spec_box(const struct spec *spec, wefft_side side, int rank)
{
    const wefft_problem *problem = &spec->problem;
    const struct patch patch = layout_patch(&spec->side[side], rank);
    wefft_box box = {.ndim = problem->ndim + spec_box_has_two_digits(spec, side),
                     .batch_stride = patch.stride[BATCH_AXIS] / problem->tuple};
    for (int axis = 0; axis < box.ndim; axis++) {
        box.start[axis] = patch.range[axis].start;
        box.count[axis] = patch.range[axis].count;
        box.step[axis] = patch.range[axis].step;
        box.stride[axis] = patch.stride[axis] / problem->tuple;
    }
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        box.outer_stride[outer] = patch.stride[BATCH_AXIS + 1 + outer] / problem->tuple;
    if (spec_box_has_two_digits(spec, side)) box.step[1] = spec->side[side].n[0];

    const wefft_side other = side == WEFFT_INPUT ? WEFFT_OUTPUT : WEFFT_INPUT;
    box.bytes = (size_t)max64(side_bytes(spec, side, rank),
                              problem->in_place ? side_bytes(spec, other, rank) : 0);
    return box;
}

wefft_kernel_box spec_kernel_box(const struct spec *spec, wefft_side side, int rank)
{
    const wefft_problem *problem = &spec->problem;
    const struct patch patch = layout_patch(&spec->side[side], rank);
    wefft_kernel_box box = {.items = 1, .summed = spec_box_has_two_digits(spec, side)};
    for (int place = AXES - 1; place >= 0; place--) {
        const int axis = spec->side[side].storage.order[place];
        if (axis == TUPLE_AXIS) continue;
        box.axis[axis].start = patch.range[axis].start;
        box.axis[axis].count = patch.range[axis].count;
        box.axis[axis].step = patch.range[axis].step;
        box.axis[axis].stride = patch.stride[axis] / problem->tuple;
        box.axis[axis].every = max64(1, box.items);
        box.axis[axis].period = spec_period(spec, side, axis);
        box.items *= patch.range[axis].count;
    }
    if (box.summed) box.axis[1].step = spec->side[side].n[0];
    return box;
}
