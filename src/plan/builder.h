/* The builder turns a strategy's moves into steps. It puts work off until the data must move, so
 * that twiddles, riders, scaling and packing go with the passes that are needed anyway. */
#ifndef WEFFT_PLAN_BUILDER_H
#define WEFFT_PLAN_BUILDER_H

#include "plan/chain.h"

/* The rank that is planned for. */
struct site {
    int rank, ranks;
    struct engine engine;
    const uint8_t *slots; /* for each rank: its `slot` in a target, 0 if it is not direct */
};

/* One of the caller's arrays. */
struct terminal {
    struct layout layout;
    struct access access;
};

struct builder {
    const struct site *site;
    struct schedule *schedule;
    struct frugal *frugal; /* if set, all is done in place */
    bool single_wire;
    bool detour; /* never let the first step write `dst` */
    int sign;    /* of the transforms and twiddles to come */

    struct layout held;   /* where the array is in memory */
    struct work work;     /* what has been put off */
    struct layout layout; /* the shares once that is done, */
    enum format format;   /* and whether the elements are then complex, real or bytes */

    struct draft latest; /* of the schedule's last step, if that is a local pass */
    struct terminal end; /* where builder_finish leaves the array */
};

/* A rider, and the form of the global indices that gives its position. */
struct ride_along {
    unsigned rides;
    struct rider rider;
    struct axis_form position;
};

/* Sets the array that the work starts from, with nothing put off. */
void builder_start(struct builder *builder, const struct terminal *start);

/* The same, from an array of wefft's own. */
void builder_restart(struct builder *builder, const struct layout *layout, enum format format);

/* Does the work that was put off, and leaves the array packed in this order of its axes. */
wefft_status builder_settle(struct builder *builder, const int order[AXES]);

/* The axes must be whole, and of smooth lengths. */
wefft_status builder_transform(struct builder *builder, axis_set axes);

/* Multiplies element (j, k) of axes 0 and 1 by exp(sign 2 pi i jk / order). */
wefft_status builder_twiddle(struct builder *builder, int64_t order);

/* Applies a rider ahead of the next transforms; the elements become complex. */
wefft_status builder_ride_in(struct builder *builder, const struct ride_along *ride);

/* Applies a rider to the result of the transforms, of which `format` is kept. */
void builder_ride_out(struct builder *builder, const struct ride_along *ride, enum format format);

/* Gives a whole axis a new length: after builder_ride_in, the one that it is transformed at, and
 * after builder_ride_out, the one that is kept. */
void builder_resize(struct builder *builder, int axis, int64_t length);

/* Adds the chirp's table to the schedule, and gives it to the rider that came in last. */
wefft_status builder_use_table(struct builder *builder, struct chirp chirp);

/* Gives each rank its share of `layout`. If it has it already, the order in memory stays. */
wefft_status builder_move(struct builder *builder, const struct layout *layout);

/* Leaves the scaled array in `dst`, as `builder->end` says. */
wefft_status builder_finish(struct builder *builder, double scale);

#endif
