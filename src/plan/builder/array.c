#include "plan/builder/array.h"

#include "problem/decomposition.h"

/* All batch axes but an operator's fields count as one. */
struct numbering endpoint_numbering(const struct spec *spec, wefft_side domain,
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

static struct array endpoint_of(const struct spec *spec, const struct task *task, wefft_side side,
                                bool callback)
{
    static const enum format formats[] = {[WEFFT_INTERLEAVED] = FORMAT_COMPLEX,
                                          [WEFFT_PLANAR] = FORMAT_PLANAR,
                                          [WEFFT_REALS] = FORMAT_REAL,
                                          [WEFFT_BYTES] = FORMAT_BYTE};
    struct array endpoint = {spec->side[side], {.format = formats[spec_format(spec, side)]}};
    if (!callback) return endpoint;
    endpoint.access.callback =
        task->direction == WEFFT_FORWARD ? ACCESS_FORWARD_CALLBACK : ACCESS_BACKWARD_CALLBACK;
    const struct layout whole = decomposition_whole(spec, side);
    endpoint.access.numbering = endpoint_numbering(spec, spec_domain(spec, side), &whole);
    return endpoint;
}

struct array endpoint_source(const struct spec *spec, const struct task *task)
{
    struct array source = endpoint_of(spec, task, task->source, task->load_callback);
    if (spec->chirp.padded) source.access.format = FORMAT_ONES;
    return source;
}

struct array endpoint_result(const struct spec *spec, const struct task *task)
{
    return endpoint_of(spec, task, task->result, task->store_callback);
}

struct array endpoint_fields(const struct spec *spec, wefft_side side, int first, int count,
                             int rank)
{
    const bool src = side == WEFFT_INPUT;
    struct array end = endpoint_of(spec, src ? &spec->there : &spec->back, side,
                                   src ? spec->task->load_callback : spec->task->store_callback);
    struct layout whole = decomposition_whole(spec, side);
    end.layout.storage.pitch[BATCH_AXIS] = whole.n[BATCH_AXIS];
    end.layout.n[BATCH_AXIS] = whole.n[BATCH_AXIS] = count;
    if (!end.access.callback) return end;
    end.access.numbering = endpoint_numbering(spec, spec_domain(spec, side), &whole);
    end.access.numbering.first_field = first;
    end.access.numbering.field_stride = layout_box(&spec->side[side], rank).stride[BATCH_AXIS];
    return end;
}
