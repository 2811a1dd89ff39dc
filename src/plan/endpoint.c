#include "plan/endpoint.h"

#include "problem/decomposition.h"

/* All batch axes count as one, and the tuple comes last. */
static struct numbering numbering_of(const struct spec *spec, wefft_side side)
{
    const struct layout whole = decomposition_whole(spec, side);
    const struct axis_form form = layout_numbering(&whole);
    struct numbering numbering;
    for (int place = 0; place < NUMBERED_AXES; place++) {
        const int axis = place <= BATCH_AXIS ? place : TUPLE_AXIS;
        numbering.weight[place] = form.weight[axis];
        numbering.length[place] = whole.n[axis];
        numbering.period[place] = spec_period(spec, side, axis);
    }
    return numbering;
}

static struct endpoint endpoint_of(const struct spec *spec, const struct task *task,
                                   wefft_side side, bool callback)
{
    static const enum format formats[] = {[WEFFT_INTERLEAVED] = FORMAT_COMPLEX,
                                          [WEFFT_PLANAR] = FORMAT_PLANAR,
                                          [WEFFT_REALS] = FORMAT_REAL,
                                          [WEFFT_BYTES] = FORMAT_BYTE};
    struct endpoint endpoint = {spec->side[side], {.format = formats[spec_format(spec, side)]}};
    if (!callback) return endpoint;
    endpoint.access.callback =
        task->direction == WEFFT_FORWARD ? CALLBACK_FORWARD : CALLBACK_BACKWARD;
    endpoint.access.numbering = numbering_of(spec, side);
    return endpoint;
}

struct endpoint endpoint_source(const struct spec *spec, const struct task *task)
{
    struct endpoint source = endpoint_of(spec, task, task->source, task->load_callback);
    if (spec->chirp.padded) source.access.format = FORMAT_ONES;
    return source;
}

struct endpoint endpoint_result(const struct spec *spec, const struct task *task)
{
    return endpoint_of(spec, task, task->result, task->store_callback);
}
