/* A problem that has been checked, with its defaults filled in and its layouts fixed. */
#ifndef WEFFT_PLAN_SPEC_H
#define WEFFT_PLAN_SPEC_H

#include "plan/builder.h"

struct spec {
    wefft_problem problem;
    int ranks;
    const struct strategy *strategy;
    struct layout side[2]; /* by wefft_side */
};

/* One way to solve a family of problems. */
struct strategy {
    bool (*applies)(const wefft_problem *problem, int ranks);

    /* Sets the sides, or says why the problem cannot be done. */
    wefft_status (*lay_out)(struct spec *spec);

    /* Makes the moves from `builder->layout` on, and says in what layout they should end. That
     * starts as the side that the direction leads to. */
    wefft_status (*build)(const struct spec *spec, wefft_direction direction,
                          struct builder *builder, struct layout *end);
};

extern const struct strategy strategy_transpose, strategy_cyclic, strategy_three_step,
    strategy_by_axes;

wefft_status spec_create(const wefft_problem *problem, int ranks, struct spec *spec);

wefft_box spec_box(const struct spec *spec, wefft_side side, int rank);

/* From the start of the buffer to the end of the side's last element. */
int64_t spec_used_bytes(const struct spec *spec, wefft_side side, int rank);

/* On failure the schedule is left empty. */
wefft_status spec_schedule(const struct spec *spec, wefft_direction direction,
                           const struct site *site, struct schedule *schedule);

static inline wefft_side source_side(wefft_direction direction)
{
    return direction == WEFFT_FORWARD ? WEFFT_INPUT : WEFFT_OUTPUT;
}

static inline wefft_side result_side(wefft_direction direction)
{
    return direction == WEFFT_FORWARD ? WEFFT_OUTPUT : WEFFT_INPUT;
}

#endif
