#include "plan/builder/array.h"

#include "problem/decomposition.h"

/* All batch axes but an operator's fields count as one. */
struct numbering array_numbering(const struct spec *spec, wefft_side domain,
                                 const struct layout *whole)
{
    const struct axis_form form = layout_numbering(whole);
    struct numbering numbering = {0};
    for (int place = 0; place < NUMBERED_AXES; place++) {
        const int axis = place == NUMBERED_MEMBER  ? TUPLE_AXIS
                         : place == NUMBERED_BATCH ? BATCH_AXIS + spec_is_operator(spec)
                                                   : place;
        numbering.weight[place] = form.weight[axis];
        numbering.length[place] = whole->n[axis];
        if (place < NUMBERED_FIELD) numbering.period[place] = spec_period(spec, domain, axis);
    }
    if (!spec_is_operator(spec)) numbering.length[NUMBERED_FIELD] = 1;
    return numbering;
}

struct array array_of_caller(const struct spec *spec, const struct task *task, int rank,
                             size_t buffer)
{
    static const enum format formats[] = {[WEFFT_INTERLEAVED] = FORMAT_COMPLEX,
                                          [WEFFT_PLANAR] = FORMAT_PLANAR,
                                          [WEFFT_REALS] = FORMAT_REAL,
                                          [WEFFT_BYTES] = FORMAT_BYTE};
    const bool source = buffer == BUFFER_SOURCE;
    const wefft_side side = source ? task->source : task->result;
    struct array array = {spec->side[side], {.format = formats[spec_format(spec, side)]}, buffer};
    struct layout whole = decomposition_whole(spec, side);
    if (source && spec->chirp.padded) array.access.format = FORMAT_ONES;
    const bool has_callback = source ? task->load_callback : task->store_callback;
    if (spec_is_operator(spec)) {
        task = source ? &spec->there : &spec->back;
        array.layout.storage.pitch[BATCH_AXIS] = whole.n[BATCH_AXIS];
        array.layout.n[BATCH_AXIS] = whole.n[BATCH_AXIS] =
            source ? spec->pointwise.inputs : spec->pointwise.outputs;
    }
    if (!has_callback) return array;
    array.access.callback =
        task->direction == WEFFT_FORWARD ? ACCESS_FORWARD_CALLBACK : ACCESS_BACKWARD_CALLBACK;
    array.access.numbering = array_numbering(spec, spec_domain(spec, side), &whole);
    if (spec_is_operator(spec))
        array.access.numbering.field_stride =
            layout_box(&spec->side[side], rank).stride[BATCH_AXIS];
    return array;
}

int64_t array_value_bytes(const struct rank_context *context, const struct array *array)
{
    return format_bytes(array->access.format, context->config.precision);
}

int64_t array_bytes(const struct rank_context *context, const struct array *array)
{
    const struct box box = layout_box(&array->layout, context->rank);
    return box_extent(&box) * array_value_bytes(context, array);
}
