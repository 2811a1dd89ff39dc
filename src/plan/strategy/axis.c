#include "plan/strategy/axis.h"

#include "tuning/radices.h"

wefft_status axis_apply(struct builder *builder, int axis, struct formula formula)
{
    if (formula_is_plain(&formula) && builder_format(builder) == FORMAT_COMPLEX)
        return formula.length > 1 ? builder_transform(builder, AXIS(axis), formula.sign) : WEFFT_OK;
    const bool convolves = !radices_suffice(formula.length);
    const struct chirp chirp = convolves ? formula_to_convolution(&formula, 1) : (struct chirp){0};
    formula.in.position.weight[axis] = formula.out.position.weight[axis] = 1;

    TRY(builder_add_load_op(builder, &formula.in));
    builder_resize(builder, axis, formula.length);
    TRY(builder_transform(builder, AXIS(axis), formula.sign));
    if (convolves) {
        struct axis_op filter = formula_filter(&formula);
        filter.position = formula.in.position;
        TRY(builder_add_load_op(builder, &filter));
        TRY(builder_use_table(builder, chirp));
        TRY(builder_transform(builder, AXIS(axis), -formula.sign));
    }
    builder_add_store_op(builder, &formula.out, formula.result);
    builder_resize(builder, axis, formula.outputs);
    return WEFFT_OK;
}

/* An even number of reals is read as half as many complex numbers, if they lie that way. */
wefft_status axis_real_to_complex(struct builder *builder, int axis, int64_t n, int sign)
{
    if (n % 2 != 0 || !builder_pair_reals(builder, axis))
        return axis_apply(builder, axis, formula_real_to_complex(n, sign));
    TRY(axis_apply(builder, axis, formula_complex(n / 2, sign)));
    const struct axis_op split = pairing_op(OP_SPLIT, axis, n, sign);
    TRY(builder_add_load_op(builder, &split));
    builder_resize(builder, axis, n / 2 + 1);
    return WEFFT_OK;
}

/* The pairs go straight into the result if nothing more moves, and else into an array of reals. */
wefft_status axis_complex_to_real(struct builder *builder, int axis, int64_t n, int sign, bool last)
{
    const int ranks = builder_site(builder)->ranks;
    struct layout reals = *builder_layout(builder);
    reals.n[axis] = n;
    const bool stays = last && layout_same_shares(&reals, builder_result(builder), ranks);
    if (n % 2 != 0 ||
        !(stays ? builder_pair_result(builder, axis) : layout_can_pair(&reals, axis, ranks)))
        return axis_apply(builder, axis, formula_complex_to_real(n, sign));

    const struct axis_op join = pairing_op(OP_JOIN, axis, n, sign);
    TRY(builder_add_load_op(builder, &join));
    builder_resize(builder, axis, n / 2);
    TRY(axis_apply(builder, axis, formula_complex(n / 2, sign)));
    return stays ? WEFFT_OK : builder_reinterpret(builder, &reals, FORMAT_REAL);
}
