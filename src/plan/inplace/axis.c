#include "plan/inplace/axis.h"

#include "plan/builder/deferred.h"
#include "plan/parts/axis_in_place.h"

/* The array on the two sides of the transform. Each row of reals lies where its modes do. */
static void find_ends(const struct spec *spec, const struct task *task,
                      const struct builder *builder, int axis, struct layout ends[2])
{
    ends[0] = ends[1] = builder->held;
    if (axis != spec->real_axis) return;
    const struct layout *reals = &spec->side[WEFFT_INPUT];
    struct layout modes = layout_packed(*reals, reals->storage.order);
    modes.n[axis] = spec->axis[axis].length[WEFFT_OUTPUT];
    ends[task->source == WEFFT_OUTPUT] = *reals;
    ends[task->source == WEFFT_INPUT] = modes;
}

/* Callbacks are left to the passes before and after, in which the elements have their addresses. */
wefft_status in_place_transform_axis(const struct spec *spec, const struct task *task,
                                     struct builder *builder, int axis, bool last)
{
    const bool real = axis == spec->real_axis;
    const enum format result = !real                         ? builder->format
                               : task->result == WEFFT_INPUT ? FORMAT_REAL
                                                             : FORMAT_COMPLEX;
    struct in_place *in_place = builder->build.in_place;
    struct layout ends[2];
    find_ends(spec, task, builder, axis, ends);
    TRY(flush_into(builder, ends[0], builder->format));
    deferred_restart(builder, &ends[1], result);
    builder->has_scaled = last;
    if (!in_place) return WEFFT_OK;
    const struct axis_job job = {in_place, task, axis, last ? task->scale : 1,
                                 .box = {layout_box(&ends[0], in_place->context->rank),
                                         layout_box(&ends[1], in_place->context->rank)}};
    return groups_add_steps(&job);
}
