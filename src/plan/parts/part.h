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

/* One way to trade time for memory; limit.c tries several. All ranks must make the same attempt. */
struct attempt {
    double room; /* the bytes that a rank should hold of one part; infinite for the fastest plan */
    bool in_place;   /* within the caller's buffer. A finite room then only shrinks the scratch. */
    bool many_parts; /* allows more, and takes a part of the batch through all sweeps at a time */
    bool sample; /* plans only the first part of each sweep, to learn the size of the workspace */

    int split;     /* each part is split into so many, if that is above 1; see builder/split.h */
    bool overlaps; /* their passes are to overlap their exchanges */
    bool together; /* all fields of an operator travel together, however large */
    bool pairs_scatters;  /* the pass that packs an exchange may be the second of a pair */
    bool pairs_unaligned; /* see struct kernel_config */
};

/* What all parts of a schedule are planned with. */
struct planning {
    struct build build;
    struct attempt attempt;
    int64_t most_parts; /* of one sweep */

    /* In place, this takes over an axis that is not plain, or with NO_AXIS the pointwise pass.
     * `last` says that only the last move follows. */
    wefft_status (*in_place)(struct builder *builder, const struct subtransform *sub, int axis,
                             bool last);
};

/* The same part, with the subset applied to its two arrays. */
struct part part_narrowed(struct part part);

wefft_status part_add(const struct planning *planning, const struct part *part);

/* A dry run. Gives the array as the subtransforms leave it, moved on to the layout of `next` if
 * that is not NULL. It has no buffer, unless it is still where it started. */
wefft_status part_preview(const struct planning *planning, const struct part *part,
                          const struct subtransform *next, struct array *array);

/* The same array, with an axis seen as a matrix if `view` is a fold. */
struct array part_viewed(struct array array, struct view view);

#endif
