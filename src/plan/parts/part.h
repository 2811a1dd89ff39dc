/* A part is a slice of the work: a subset of an array goes from one buffer to another, through some
 * subtransforms. Every schedule is a sequence of parts, and most have just one. */
#ifndef WEFFT_PLAN_PARTS_PART_H
#define WEFFT_PLAN_PARTS_PART_H

#include "plan/builder/builder.h"
#include "plan/strategy/factorization.h"

struct part {
    struct array from, to;
    struct subset subset; /* of both, along axes that the part does not transform */
    const struct subtransform *subs;
    int count;
    double scale;
};

/* What all parts of a schedule are planned with. All ranks have the same limits. */
struct planning {
    struct build build;
    double room;        /* the bytes that a rank should hold of one part; may be infinite */
    int64_t most_parts; /* of one sweep */
    bool many_parts;    /* as in struct attempt */
    bool sample; /* plan only the first part of each sweep, to learn the size of the workspace */

    /* In place, this takes over an axis that is not plain, or with NO_AXIS the pointwise pass.
     * `last` says that only the last move follows. */
    wefft_status (*in_place)(struct builder *builder, const struct subtransform *sub, int axis,
                             bool last);
};

wefft_status part_add(const struct planning *planning, const struct part *part);

/* A dry run that adds no step. Gives the array as the subtransforms would leave it, after a move to
 * the layout of `next` if that is not NULL. It has no buffer, unless it is still where it started.
 */
wefft_status part_preview(const struct planning *planning, const struct part *part,
                          const struct subtransform *next, struct array *array);

/* The same array, with an axis seen as a matrix if `view` is a fold. */
struct array part_viewed(struct array array, struct view view);

#endif
