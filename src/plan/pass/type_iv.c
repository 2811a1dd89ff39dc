#include "plan/pass/type_iv.h"

#include "tuning/radices.h"

/* The ops that permuted() in formula.c gives type IV. A DST-II has the same, but its last phase
 * goes by k + 1 and not by 2k + 1. Pruning would add a guard. */
static bool has_its_ops(const struct nest *nest, int64_t n)
{
    return nest->shape.load.ops == (OP_WEIGHT | OP_PHASE | OP_PERMUTE) &&
           nest->shape.store.ops == OP_PHASE && nest->load_op.end == n &&
           nest->store_op.linear == 2 && nest->store_op.constant_term == 1;
}

void type_iv_adopt(struct pass_desc *desc)
{
    struct nest *nest = &desc->pass.nest;
    struct shape *shape = &nest->shape;
    const int64_t n = desc->line.count;
    if (shape->body.kind != BODY_FFT || !has_its_ops(nest, n) ||
        !format_is_real(shape->load.format) || !format_is_real(shape->store.format) || n % 2 != 0 ||
        n == 2 || !radices_suffice(n) || desc->pass.conjugates)
        return;
    shape->body.kind = BODY_TYPE_IV;
    nest->symmetry_sign = nest->load_op.weight[0][0] != 0 ? 1 : -1;
}
