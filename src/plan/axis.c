#include "plan/axis.h"

#include "plan/factor.h"

static wefft_status transform_with(struct builder *builder, int axis, int sign)
{
    const int standing = builder->sign;
    builder->sign = sign;
    const wefft_status status = builder_transform(builder, AXIS(axis));
    builder->sign = standing;
    return status;
}

wefft_status axis_apply(struct builder *builder, int axis, struct formula formula)
{
    if (formula_is_plain(&formula) && builder->format == FORMAT_COMPLEX)
        return formula.length > 1 ? transform_with(builder, axis, formula.sign) : WEFFT_OK;
    const bool convolves = !factor_is_smooth(formula.length);
    const struct chirp chirp = convolves ? formula_to_convolution(&formula, 1) : (struct chirp){0};
    formula.in.position.weight[axis] = formula.out.position.weight[axis] = 1;

    TRY(builder_ride_in(builder, &formula.in));
    builder_resize(builder, axis, formula.length);
    TRY(transform_with(builder, axis, formula.sign));
    if (convolves) {
        struct ride_along filter = formula_filter(&formula);
        filter.position = formula.in.position;
        TRY(builder_ride_in(builder, &filter));
        TRY(builder_use_table(builder, chirp));
        TRY(transform_with(builder, axis, -formula.sign));
    }
    builder_ride_out(builder, &formula.out, formula.result);
    builder_resize(builder, axis, formula.outputs);
    return WEFFT_OK;
}

/* An even number of reals is read as half as many complex numbers, if they lie that way. */
wefft_status axis_real_to_complex(struct builder *builder, int axis, int64_t n)
{
    struct access *load = &builder->work.load;
    if (n % 2 != 0 || load->callback || builder->held.fold ||
        !layout_can_pair(&builder->held, axis, builder->site->ranks))
        return axis_apply(builder, axis, formula_real_to_complex(n, builder->sign));

    builder->held = layout_paired(builder->held, axis);
    builder->layout.n[axis] = n / 2;
    builder->format = FORMAT_COMPLEX;
    load->format = load->format == FORMAT_REAL ? FORMAT_COMPLEX : FORMAT_NARROW;
    TRY(axis_apply(builder, axis, formula_complex(n / 2, builder->sign)));
    const struct ride_along split = pairing_ride(RIDE_SPLIT, axis, n, builder->sign);
    TRY(builder_ride_in(builder, &split));
    builder_resize(builder, axis, n / 2 + 1);
    return WEFFT_OK;
}

wefft_status axis_complex_to_real(struct builder *builder, int axis, int64_t n, bool last)
{
    const int ranks = builder->site->ranks;
    struct terminal *end = &builder->end;
    struct terminal reals = {builder->layout, {.format = FORMAT_REAL}};
    reals.layout.n[axis] = n;
    const bool stays = last && layout_same_shares(&reals.layout, &end->layout, ranks);
    if (n % 2 != 0 || !layout_can_pair(stays ? &end->layout : &reals.layout, axis, ranks) ||
        (stays && (end->access.callback || end->layout.fold)))
        return axis_apply(builder, axis, formula_complex_to_real(n, builder->sign));

    const struct ride_along join = pairing_ride(RIDE_JOIN, axis, n, builder->sign);
    TRY(builder_ride_in(builder, &join));
    builder_resize(builder, axis, n / 2);
    TRY(axis_apply(builder, axis, formula_complex(n / 2, builder->sign)));
    if (stays) {
        end->layout = layout_paired(end->layout, axis);
        end->access.format = FORMAT_COMPLEX;
    } else {
        TRY(builder_settle(builder, reals.layout.order));
        builder_start(builder, &reals);
    }
    return WEFFT_OK;
}
