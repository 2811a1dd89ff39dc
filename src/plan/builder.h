/* The builder turns a strategy's moves into steps. It puts work off until the data must move, so
 * that twiddles, scaling and packing ride on the passes that are needed anyway. */
#ifndef WEFFT_PLAN_BUILDER_H
#define WEFFT_PLAN_BUILDER_H

#include "plan/chain.h"

/* The rank that is planned for. */
struct site {
    int rank, ranks;
    struct engine engine;
    const uint8_t *slots; /* for each rank: its `slot` in a target, 0 if it is not direct */
};

struct builder {
    const struct site *site;
    struct schedule *schedule;
    enum format wire;     /* of the array after an exchange */
    bool detour;          /* never let the first step write `dst` */
    struct layout layout; /* where the array is, once `work` is done */
    struct work work;     /* put off so far */
};

void builder_transform(struct builder *builder, axis_set axes);

/* Multiplies element (j, k) of axes 0 and 1 by exp(sign 2 pi i jk / order). */
wefft_status builder_twiddle(struct builder *builder, int64_t order);

/* Gives each rank its share of `layout`. If it has it already, the order in memory stays. */
wefft_status builder_move(struct builder *builder, const struct layout *layout);

/* Leaves the scaled array in `dst`, as `layout` says. */
wefft_status builder_finish(struct builder *builder, const struct layout *layout, double scale);

#endif
