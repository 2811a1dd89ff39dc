#include "plan/strategy/axis.h"

#include "problem/factor.h"
#include "tuning/radices.h"

/* Whether the passes can take a length as it is, with a convolution on chip for each large prime. A
 * short line is convolved whole, which takes one pass too. */
static bool passes_suffice(const struct builder *builder, int64_t n)
{
    enum { SHORT_LINE = 512 };
    const int64_t prime = radices_suffice(n) ? 0 : factor_largest_prime(n);
    return prime == 0 || (n > SHORT_LINE && prime < n &&
                          prime <= builder_build(builder)->context->longest_convolved);
}

wefft_status axis_apply(struct builder *builder, int axis, struct formula formula, int64_t stored)
{
    const bool convolves = !passes_suffice(builder, formula.length);
    if (!convolves && !formula.in.ops && !formula.out.ops &&
        builder_format(builder) == FORMAT_COMPLEX)
        return formula.length > 1 ? builder_transform(builder, AXIS(axis), formula.sign) : WEFFT_OK;
    const struct chirp chirp = convolves ? formula_to_convolution(&formula, 1) : (struct chirp){0};
    formula.in.position.weight[axis] = formula.out.position.weight[axis] = 1;

    /* With no op of its own, the transform can follow that of a split or a join in one pass. */
    if (formula.in.ops || builder_format(builder) != FORMAT_COMPLEX ||
        builder_transforms(builder)) {
        TRY(builder_add_load_op(builder, &formula.in));
        builder_resize(builder, axis, formula.length);
    }
    TRY(builder_transform(builder, AXIS(axis), formula.sign));
    if (convolves) {
        struct axis_op filter = formula_filter(&formula);
        filter.position = formula.in.position;
        TRY(builder_add_load_op(builder, &filter));
        TRY(builder_use_table(builder, chirp));
        TRY(builder_transform(builder, AXIS(axis), -formula.sign));
    }
    TRY(builder_add_store_op(builder, &formula.out, formula.result));
    builder_resize(builder, axis, stored);
    return WEFFT_OK;
}

/* An even number of reals is read as half as many complex numbers, if they lie that way. */
static bool is_even(const struct axis *what)
{
    return what->n % 2 == 0 && what->length[WEFFT_INPUT] % 2 == 0;
}

static struct axis_op split_or_join_along(int axis, const struct axis *what,
                                          const struct task *task)
{
    struct axis_op op = formula_split_or_join(what, task);
    op.position.weight[axis] = 1;
    return op;
}

static wefft_status real_to_complex(struct builder *builder, int axis, const struct axis *what,
                                    const struct task *task)
{
    const int64_t modes = what->length[WEFFT_OUTPUT];
    if (!is_even(what) || !builder_read_as_complex(builder, axis))
        return axis_apply(builder, axis, formula_of_axis(what, task), modes);
    TRY(axis_apply(builder, axis, formula_of_half_length(what, task), what->n / 2));
    TRY(builder_add_split(builder, axis, split_or_join_along(axis, what, task)));
    builder_resize(builder, axis, modes);
    return WEFFT_OK;
}

/* The pairs go straight into the result if nothing more moves, and else into an array of reals. */
static wefft_status complex_to_real(struct builder *builder, int axis, const struct axis *what,
                                    const struct task *task, bool last)
{
    const int ranks = builder_build(builder)->context->ranks;
    const int64_t points = what->length[WEFFT_INPUT];
    struct layout reals = *builder_layout(builder);
    reals.n[axis] = points;
    const bool stays = last && layout_same_boxes(&reals, builder_result(builder), ranks);
    if (!is_even(what) || !(stays ? builder_write_as_complex(builder, axis)
                                  : layout_can_be_complex(&reals, axis, ranks)))
        return axis_apply(builder, axis, formula_of_axis(what, task), points);

    const struct axis_op join = split_or_join_along(axis, what, task);
    TRY(builder_add_load_op(builder, &join));
    builder_resize(builder, axis, what->n / 2);
    TRY(axis_apply(builder, axis, formula_of_half_length(what, task), points / 2));
    return stays ? WEFFT_OK : builder_reinterpret(builder, NULL, &reals, FORMAT_REAL);
}

wefft_status axis_transform(struct builder *builder, int axis, const struct axis *what,
                            const struct task *task, bool last)
{
    if (what->transform == TRANSFORM_REAL)
        return task->direction == WEFFT_FORWARD ? real_to_complex(builder, axis, what, task)
                                                : complex_to_real(builder, axis, what, task, last);
    const bool by_components =
        what->transform == TRANSFORM_R2R && builder_format(builder) == FORMAT_COMPLEX;
    if (by_components) TRY(builder_split_components(builder));
    TRY(axis_apply(builder, axis, formula_of_whole_axis(what, task), what->length[task->result]));
    if (by_components) builder_join_components(builder);
    return WEFFT_OK;
}
