#include "plan/pass/turn.h"

#include <math.h>

#include "plan/pass/digits.h"
#include "tuning/radices.h"

struct shape turn_shape(const struct turn *turn)
{
    const int64_t parts = turn->by_parts ? 2 : 1;
    return (struct shape){.length = turn->length,
                          .twiddled = turn->twiddle_order > 1,
                          .inputs = parts * turn->inputs,
                          .outputs = parts * turn->outputs,
                          .there_ops = draft_root_table(&turn->there.data, turn->there.ops),
                          .back_ops = draft_root_table(&turn->back.data, turn->back.ops),
                          .pairs = turn->pairs,
                          .reductions = turn->reductions};
}

double turn_cost(const struct kernel_config *config, const struct turn *turn, bool along)
{
    if (turn->length == 1 || !radices_suffice(turn->length)) return INFINITY;
    struct shape shape = turn_shape(turn);
    shape.load_along = shape.store_along = along;
    const double cost = tile_fused_cost(config, shape);
    return cost < 2 * digits_choose(config, turn->length, along).cost + 1 ? cost : INFINITY;
}

/* The members of a tuple are then twice as far apart, but keep their numbers. */
static struct loop split_off_parts(struct loop *members)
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

static int find_loop(const struct draft *draft, int axis)
{
    for (int i = 0; i < draft->loops; i++)
        if (draft->loop[i].axis == axis) return i;
    return -1;
}

void turn_adapt(const struct turn *turn, struct draft *draft)
{
    const struct shape own = turn_shape(turn);
    struct shape *shape = &draft->pass.nest.shape;
    draft->pass.kind = PASS_MIDDLE;
    shape->inputs = own.inputs;
    shape->outputs = own.outputs;
    shape->there_ops = own.there_ops;
    shape->back_ops = own.back_ops;
    shape->pairs = own.pairs;
    shape->reductions = own.reductions;
    draft->reach = max64(turn->there.data.order, turn->back.data.order);

    for (int i = 0; i <= draft->loops; i++) {
        struct loop *loop = i < draft->loops ? &draft->loop[i] : &draft->line;
        if (loop->axis != NO_AXIS && loop->axis < BATCH_AXIS)
            loop->step[FORM_FILTER] = turn->table.stride[loop->axis];
    }
    for (int axis = 0; axis < AXES; axis++)
        draft->reach = max64(draft->reach, turn->number.weight[axis]);
    if (turn->by_parts)
        draft->field_loop[draft->field_loops++] =
            split_off_parts(&draft->loop[find_loop(draft, TUPLE_AXIS)]);
    const int fields = find_loop(draft, BATCH_AXIS);
    if (fields < 0) return;
    draft->field_loop[draft->field_loops++] = draft->loop[fields];
    draft_remove_loop(draft, fields);
}
