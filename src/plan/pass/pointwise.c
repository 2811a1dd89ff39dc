#include "plan/pass/pointwise.h"

#include <math.h>

#include "plan/pass/digits.h"
#include "tuning/radices.h"

struct shape pointwise_shape(const struct pointwise *pointwise)
{
    const int64_t parts = pointwise->by_components ? 2 : 1;
    return (struct shape){.length = pointwise->length,
                          .twiddled = pointwise->twiddle_order > 1,
                          .inputs = parts * pointwise->inputs,
                          .outputs = parts * pointwise->outputs,
                          .there_ops =
                              desc_root_table(&pointwise->there.data, pointwise->there.ops),
                          .back_ops = desc_root_table(&pointwise->back.data, pointwise->back.ops),
                          .half_length = pointwise->half_length,
                          .reductions = pointwise->reductions};
}

double pointwise_cost(const struct kernel_config *config, const struct pointwise *pointwise,
                      bool along)
{
    if (pointwise->length == 1 || !radices_suffice(pointwise->length)) return INFINITY;
    struct shape shape = pointwise_shape(pointwise);
    shape.load_along = shape.store_along = along;
    const double cost = tile_fused_cost(config, shape);
    return cost < 2 * digits_choose(config, pointwise->length, along).cost + 1 ? cost : INFINITY;
}

/* The members of a tuple are then twice as far apart, but keep their numbers. */
static struct loop split_off_components(struct loop *members)
{
    struct loop parts = {.count = 2, .axis = TUPLE_AXIS, .weight = 1};
    parts.step[FORM_LOAD] = members->step[FORM_LOAD];
    parts.step[FORM_STORE] = members->step[FORM_STORE];
    members->count /= 2;
    members->weight = 2;
    members->step[FORM_LOAD] *= 2;
    members->step[FORM_STORE] *= 2;
    return parts;
}

static int find_loop(const struct pass_desc *desc, int axis)
{
    for (int i = 0; i < desc->loops; i++)
        if (desc->loop[i].axis == axis) return i;
    return -1;
}

void pointwise_adapt(const struct pointwise *pointwise, struct pass_desc *desc)
{
    const struct shape own = pointwise_shape(pointwise);
    struct shape *shape = &desc->pass.nest.shape;
    desc->pass.kind = PASS_POINTWISE;
    shape->inputs = own.inputs;
    shape->outputs = own.outputs;
    shape->there_ops = own.there_ops;
    shape->back_ops = own.back_ops;
    shape->half_length = own.half_length;
    shape->reductions = own.reductions;
    desc->reach = max64(pointwise->there.data.order, pointwise->back.data.order);

    for (int i = 0; i <= desc->loops; i++) {
        struct loop *loop = i < desc->loops ? &desc->loop[i] : &desc->line;
        if (loop->axis != NO_AXIS && loop->axis < BATCH_AXIS)
            loop->step[FORM_FILTER] = pointwise->table.stride[loop->axis];
    }
    for (int axis = 0; axis < AXES; axis++)
        desc->reach = max64(desc->reach, pointwise->number.weight[axis]);
    if (pointwise->by_components)
        desc->field_loop[desc->field_loops++] =
            split_off_components(&desc->loop[find_loop(desc, TUPLE_AXIS)]);
    const int fields = find_loop(desc, BATCH_AXIS);
    if (fields < 0) return;
    desc->field_loop[desc->field_loops++] = desc->loop[fields];
    desc_remove_loop(desc, fields);
}
