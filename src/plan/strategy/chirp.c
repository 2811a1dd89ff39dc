/* The table of a convolution: the spectrum of its chirp, made from nothing, in the layout in which
 * the convolution meets it. */
#include "plan/formula.h"
#include "plan/strategy/three_step.h"

static wefft_status build(const struct spec *spec, wefft_direction direction,
                          struct builder *builder)
{
    (void)direction;
    const struct chirp *chirp = &spec->chirp;
    struct ride_along ride = chirp_ride(chirp);
    builder->sign = WEFFT_FORWARD;
    builder_start(builder, &(struct terminal){spec->side[WEFFT_INPUT], {.format = FORMAT_ONES}});
    builder->end.layout = spec->side[WEFFT_OUTPUT];
    ride.position = layout_numbering(&builder->held);
    TRY(builder_ride_in(builder, &ride));
    return chirp->distributed ? three_step_transform(spec, builder, chirp->padded, 0)
                              : builder_transform(builder, AXIS(0));
}

static const struct strategy strategy_chirp = {.build = build};

struct spec spec_of_chirp(const struct spec *user, const struct chirp *chirp)
{
    struct spec spec = {.problem = {.precision = user->problem.precision,
                                    .ndim = 1,
                                    .n = {chirp->padded},
                                    .batch = 1,
                                    .forward_scale = 1 / (double)chirp->padded,
                                    .backward_scale = 1,
                                    .tuple = 1,
                                    .outer_batch = {1, 1, 1}},
                        .ranks = user->ranks,
                        .strategy = &strategy_chirp,
                        .chirp = *chirp};
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++)
        spec.side[side] = chirp->distributed
                              ? three_step_matrix(&spec, chirp->padded, side == WEFFT_INPUT)
                              : spec_whole_side(&spec, side);
    return spec;
}
