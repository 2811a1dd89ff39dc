#include "plan/pass/two_for_one.h"

#include "tuning/radices.h"

/* Whether every weight has 0 for this part. */
static bool lacks_component(int64_t ops, const struct op_data *data, int part)
{
    for (size_t zone = 0; zone < COUNT_OF(data->weight) && ops & OP_WEIGHT; zone++)
        if (data->weight[zone][part] != 0) return false;
    return ops & OP_WEIGHT || part == 1;
}

/* A real side keeps the symmetry of its transform under real weights, and under a phase that shifts
 * the transform by half steps. */
static bool is_symmetric(int64_t format, int64_t ops, const struct op_data *data, int64_t length)
{
    const bool shifts =
        data->constant_term == 0 && data->linear * 2 * length % max64(1, data->order) == 0;
    return format_is_real(format) && !(ops & (OP_CHIRP | OP_TABLE)) &&
           (!(ops & OP_PHASE) || shifts);
}

static bool has_real_input(const struct nest *nest, int64_t length)
{
    const int64_t ops = nest->shape.load.ops;
    return is_symmetric(nest->shape.load.format, ops, &nest->load_op, length) &&
           (lacks_component(ops, &nest->load_op, 0) || lacks_component(ops, &nest->load_op, 1));
}

static bool has_real_result(const struct nest *nest, int64_t length)
{
    const int64_t ops = nest->shape.store.ops;
    return is_symmetric(nest->shape.store.format, ops, &nest->store_op, length) &&
           lacks_component(ops, &nest->store_op, 1);
}

bool two_for_one_suits(const struct pass_desc *desc)
{
    const struct nest *nest = &desc->pass.nest;
    const struct shape *shape = &nest->shape;
    const int64_t length = desc->line.count, ops = shape->load.ops | shape->store.ops;
    for (const struct loop *loop = desc->loop; loop < desc->loop + desc->loops; loop++)
        if ((shape->load.ops && loop->step[FORM_LOAD_POSITION]) ||
            (shape->store.ops && loop->step[FORM_STORE_POSITION]))
            return false;
    return shape->body.kind == BODY_FFT && length > 2 && radices_suffice(length) &&
           !desc->pass.conjugates && !shape->twiddled && !(ops & (OP_SPLIT | OP_JOIN)) &&
           (has_real_input(nest, length) || has_real_result(nest, length));
}

/* Whether each two lines lie on one side as the parts of a complex line would. */
static bool lie_as_complex(const struct pass_desc *desc, enum form_name form)
{
    const struct nest *nest = &desc->pass.nest;
    const struct side *side = form == FORM_LOAD ? &nest->shape.load : &nest->shape.store;
    const struct op_data *data = form == FORM_LOAD ? &nest->load_op : &nest->store_op;
    int64_t odd =
        nest->origin[form] | desc->line.step[form] | data->address_jump | desc->loop->count;
    for (int i = 1; i < desc->loops; i++)
        odd |= desc->loop[i].step[form];
    return side->kind == ACCESS_PLAIN && side->format == FORMAT_REAL &&
           desc->loop->step[form] == 1 && odd % 2 == 0;
}

void two_for_one_adopt(struct pass_desc *desc)
{
    struct nest *nest = &desc->pass.nest;
    const int64_t length = desc->line.count;
    const bool by_input = has_real_input(nest, length);
    const int64_t ops = by_input ? nest->shape.load.ops : nest->shape.store.ops;
    const struct op_data *data = by_input ? &nest->load_op : &nest->store_op;
    nest->shape.body.kind = by_input ? BODY_TWO_REAL_INPUTS : BODY_TWO_REAL_RESULTS;
    nest->shape.adjacent = lie_as_complex(desc, FORM_LOAD) && lie_as_complex(desc, FORM_STORE);
    nest->symmetry_sign = lacks_component(ops, data, 1) ? 1 : -1;
    nest->symmetry_shift = ops & OP_PHASE ? data->linear * 2 * length / data->order : 0;
}
