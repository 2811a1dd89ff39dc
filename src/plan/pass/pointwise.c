#include "plan/pass/pointwise.h"

#include <math.h>

#include "plan/pass/digits.h"
#include "tuning/radices.h"

static struct body body_of(const struct pointwise *pointwise)
{
    const int64_t components = pointwise->by_components ? 2 : 1;
    return (struct body){
        BODY_POINTWISE,
        .of.pointwise = {components * pointwise->inputs, components * pointwise->outputs,
                         desc_root_table(&pointwise->there.data, pointwise->there.ops),
                         desc_root_table(&pointwise->back.data, pointwise->back.ops),
                         pointwise->half_length, pointwise->reductions}};
}

double pointwise_cost(const struct kernel_config *config, const struct pointwise *pointwise,
                      bool along)
{
    if (pointwise->length == 1 || !radices_suffice(pointwise->length)) return INFINITY;
    const struct shape shape = {.load.along = along,
                                .body = body_of(pointwise),
                                .store.along = along,
                                .twiddled = pointwise->twiddle_order > 1,
                                .length = pointwise->length};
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

void pointwise_adapt(const struct pointwise *pointwise, const struct box *box,
                     struct pass_desc *desc)
{
    desc->pass.nest.shape.body = body_of(pointwise);
    desc->reach = max64(pointwise->there.data.order, pointwise->back.data.order);

    /* The table has an entry for each point of the rank, and the box may be a part of those. */
    const struct box *table = &pointwise->table;
    for (int i = 0; i <= desc->loops; i++) {
        struct loop *loop = i < desc->loops ? &desc->loop[i] : &desc->line;
        const int axis = loop->axis;
        if (axis != NO_AXIS && axis < BATCH_AXIS)
            loop->step[FORM_FILTER] =
                table->stride[axis] * box->range[axis].step / table->range[axis].step;
    }
    for (int axis = 0; axis < BATCH_AXIS; axis++)
        desc->pass.nest.origin[FORM_FILTER] += (box->range[axis].start - table->range[axis].start) /
                                               table->range[axis].step * table->stride[axis];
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
