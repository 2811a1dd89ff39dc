/* The builder's state: where the array is, and the work that has been deferred. Only the files of
 * this folder see it. */
#ifndef WEFFT_PLAN_BUILDER_DEFERRED_H
#define WEFFT_PLAN_BUILDER_DEFERRED_H

#include "plan/builder/builder.h"

struct builder {
    struct build build;
    struct array end;
    double scale;      /* still to be applied */
    size_t first_step; /* of the schedule that is the builder's own */

    struct layout held;   /* how the array lies in memory, */
    size_t buffer;        /* and where */
    struct work work;     /* what has been deferred */
    struct layout layout; /* the boxes once that is done, */
    enum format format;   /* and whether the elements are then complex, real or bytes */
};

/* The format of the two components of an interleaved element. */
static inline enum format component_format(enum format format)
{
    return format == FORMAT_NARROW ? FORMAT_NARROW_REAL : FORMAT_REAL;
}

static inline bool has_gap(const struct layout *layout)
{
    return layout_is_folded(layout) && layout->gap.length > 0;
}

/* Whether the work could be done piece by piece. */
bool deferred_is_elementwise(const struct builder *builder);

/* Of the array on all ranks, once the work is done. */
double deferred_total_bytes(const struct builder *builder);

/* Says how the array lies in the builder's buffer, with nothing deferred. */
void deferred_start(struct builder *builder, const struct layout *layout, struct access access);

/* Adds the steps of the chain, fusing what it can. Each stores into a new temporary buffer. */
wefft_status deferred_add_chain(struct builder *builder, struct chain *chain);

/* Does the work and multiplies by `scale`, into an array with the same boxes. If that has no
 * buffer, it gets a temporary one. */
wefft_status flush_into(struct builder *builder, const struct array *to, double scale);

/* The same, into a temporary array with this order of its axes, or with the present one. */
wefft_status flush(struct builder *builder, const int order[AXES]);
wefft_status flush_if(struct builder *builder, bool needed);

#endif
