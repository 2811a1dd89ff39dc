/* A problem that has been checked, with its defaults filled in and its layouts fixed. */
#ifndef WEFFT_PLAN_SPEC_H
#define WEFFT_PLAN_SPEC_H

#include "plan/builder.h"

/* The shares that a problem with `low_memory` has after each exchange, in either direction. */
struct stations {
    int count;
    struct layout layout[8];
};

struct spec {
    wefft_problem problem;
    int ranks;
    const struct strategy *strategy;
    struct layout side[2]; /* by wefft_side */
    enum format format[2];
    struct stations stations;
    struct chirp chirp;        /* only for spec_of_chirp */
    struct tuning_text tuning; /* from the wisdom, on top of the device's */
};

/* One way to solve a family of problems. */
struct strategy {
    bool (*applies)(const wefft_problem *problem, int ranks);

    /* Sets the sides, or says why the problem cannot be done. */
    wefft_status (*lay_out)(struct spec *spec);

    /* Makes all moves but the last, which is builder_finish. */
    wefft_status (*build)(const struct spec *spec, wefft_direction direction,
                          struct builder *builder);
};

extern const struct strategy strategy_transpose, strategy_cyclic, strategy_real_line,
    strategy_three_step, strategy_by_axes;

/* The sides are wefft's own, until boxes_adopt replaces them. */
wefft_status spec_create(const wefft_problem *problem, int ranks, struct spec *spec);

/* The problem whose forward result is the table of one of `user`'s chirps. It reads no `src`. */
struct spec spec_of_chirp(const struct spec *user, const struct chirp *chirp);

/* All of one side's array, in C order. */
struct layout spec_whole_side(const struct spec *spec, wefft_side side);

/* Indices past half of this stand for negative wavenumbers. 0 on an axis that has none. */
int64_t spec_period(const struct spec *spec, int axis);

/* The name of the function that loads or stores a side in this direction, or NULL. */
const char *spec_callback(const struct spec *spec, wefft_direction direction, wefft_side side);

struct terminal spec_terminal(const struct spec *spec, wefft_direction direction, wefft_side side);

/* Runs the strategy with a builder that has its site, its schedule and its way of working. */
wefft_status spec_build(const struct spec *spec, wefft_direction direction,
                        struct builder *builder);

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
