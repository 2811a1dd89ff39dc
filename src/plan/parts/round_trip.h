/* An operator as one list of subtransforms: the way there, the pointwise pass, and the way back. */
#ifndef WEFFT_PLAN_PARTS_ROUND_TRIP_H
#define WEFFT_PLAN_PARTS_ROUND_TRIP_H

#include "plan/parts/part.h"

struct round_trip {
    /* If the pointwise pass has an axis, the last of these subtransforms is fused into it. */
    struct factorization there;
    struct pointwise pointwise;
    struct layout layout; /* of the points at which the function runs */
    struct subtransform subs[2 * (WEFFT_MAX_DIMS + 1) + 1];
    int count;
};

/* Also describes the pointwise pass in the schedule. The trip points into itself: do not move it.
 */
wefft_status round_trip_plan(const struct planning *planning, const struct part *whole,
                             struct round_trip *trip);

/* Makes one axis of subtransform `i` of the way there a subtransform of its own, right after the
 * others. Returns its number. */
int round_trip_split(const struct planning *planning, struct round_trip *trip, int i, int axis);

#endif
