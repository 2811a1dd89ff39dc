/* The inside of the builder: where the array is, and the work that has been put off. Strategies see
 * none of this. */
#ifndef WEFFT_PLAN_BUILDER_DEFERRED_H
#define WEFFT_PLAN_BUILDER_DEFERRED_H

#include "plan/builder/array.h"
#include "plan/builder/build.h"

struct builder {
    struct build build;
    bool single_wire;
    axis_set mixed;    /* as in a description */
    size_t first_step; /* of the schedule that is the builder's own */
    struct array end;
    bool has_moved;  /* the array is no longer where it started */
    bool has_scaled; /* a transform in place has applied the task's scale */

    struct layout held;   /* where the array is in memory */
    struct work work;     /* what has been put off */
    struct layout layout; /* the shares once that is done, */
    enum format format;   /* and whether the elements are then complex, real or bytes */
};

/* The format of the parts of an interleaved element. */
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

/* Sets the array that the work starts from, with nothing put off. */
void deferred_start(struct builder *builder, const struct array *start);

/* The same, from an array of wefft's own. */
void deferred_restart(struct builder *builder, const struct layout *layout, enum format format);

/* A strategy may see the caller's array through other axes, so this waits until the last moment. */
void deferred_number_loads(struct builder *builder);

wefft_status deferred_add_steps(struct builder *builder, struct pass_desc *descs, int count);

/* Does the work, into a layout with the same shares. */
wefft_status flush_into(struct builder *builder, struct layout layout, enum format format);

/* The same, into an array of wefft's own: with this order of its axes, or with the present one. */
wefft_status flush(struct builder *builder, const int order[AXES]);
wefft_status flush_if(struct builder *builder, bool needed);

#endif
