#include "plan/pass/twins.h"

#include "tuning/radices.h"

/* Whether every weight has 0 for this part. */
static bool lacks_part(int64_t ops, const struct op_data *data, int part)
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
    return (format == FORMAT_REAL || format == FORMAT_NARROW_REAL) &&
           !(ops & (OP_CHIRP | OP_TABLE)) && (!(ops & OP_PHASE) || shifts);
}

static bool has_real_input(const struct nest *nest, int64_t length)
{
    const int64_t ops = nest->shape.load_ops;
    return is_symmetric(nest->shape.load_format, ops, &nest->load_op, length) &&
           (lacks_part(ops, &nest->load_op, 0) || lacks_part(ops, &nest->load_op, 1));
}

static bool has_real_result(const struct nest *nest, int64_t length)
{
    const int64_t ops = nest->shape.store_ops;
    return is_symmetric(nest->shape.store_format, ops, &nest->store_op, length) &&
           lacks_part(ops, &nest->store_op, 1);
}

bool twins_suit(const struct draft *draft)
{
    const struct nest *nest = &draft->pass.nest;
    const struct shape *shape = &nest->shape;
    const int64_t length = draft->line.count, ops = shape->load_ops | shape->store_ops;
    for (const struct loop *loop = draft->loop; loop < draft->loop + draft->loops; loop++)
        if ((shape->load_ops && loop->step[FORM_LOAD_POSITION]) ||
            (shape->store_ops && loop->step[FORM_STORE_POSITION]))
            return false;
    return draft->pass.kind == PASS_LINES && length > 2 && radices_suffice(length) &&
           !draft->pass.conjugates && !shape->twiddled && !shape->filtered && !shape->minor &&
           !(ops & (OP_SPLIT | OP_JOIN)) &&
           (has_real_input(nest, length) || has_real_result(nest, length));
}

void twins_adopt(struct pass *pass, int64_t length)
{
    struct nest *nest = &pass->nest;
    const bool by_input = has_real_input(nest, length);
    const int64_t ops = by_input ? nest->shape.load_ops : nest->shape.store_ops;
    const struct op_data *data = by_input ? &nest->load_op : &nest->store_op;
    nest->shape.twins = by_input ? TWINS_BY_INPUT : TWINS_BY_RESULT;
    nest->twin_sign = lacks_part(ops, data, 1) ? 1 : -1;
    nest->twin_shift = ops & OP_PHASE ? data->linear * 2 * length / data->order : 0;
}
