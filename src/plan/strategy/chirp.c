/* The table of a convolution: the spectrum of its chirp, made from nothing, in the layout in which
 * the convolution meets it. */
#include "plan/strategy/formula.h"
#include "plan/strategy/four_step.h"

static bool applies(const struct spec *spec)
{
    return spec->chirp.padded > 0;
}

static wefft_status moves(const struct spec *spec, const struct task *task, struct builder *builder)
{
    const struct chirp *chirp = &spec->chirp;
    struct axis_op op = chirp_op(chirp);
    op.position = layout_numbering(builder_layout(builder));
    TRY(builder_add_load_op(builder, &op));
    return chirp->distributed ? three_step_transform(spec, builder, chirp->padded, 0, task->sign)
                              : builder_transform(builder, AXIS(0), task->sign);
}

const struct strategy strategy_chirp = {applies, moves};
