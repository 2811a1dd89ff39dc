/* A transform as a product of subtransforms. Each moves the array to a layout, and transforms axes
 * that are whole there. Strategies only write this down; parts/part.c makes steps of it. So the
 * same factorization serves a whole array, one part of it, or half of an operator. */
#ifndef WEFFT_PLAN_STRATEGY_FACTORIZATION_H
#define WEFFT_PLAN_STRATEGY_FACTORIZATION_H

#include "plan/schedule/rank_context.h"
#include "plan/strategy/formula.h"

/* One of the two FFTs of a four-step transform, along one axis of its matrix. */
struct factor {
    struct formula formula; /* the whole line's ops go with the first factor and with the last */
    bool real;          /* the FFT is real-to-complex or the reverse, and the formula has no ops */
    bool by_components; /* the line is real-to-real, but its values are complex */
    struct chirp chirp; /* whose spectrum is the table of formula.in, if `padded` is not 0 */
    int64_t kept;       /* if not 0, the length that formula.out leaves of the axis */
    struct layout seen_as; /* if n[0] is not 0, how the result is seen from then on */

    /* How a 1D source is seen if this factor is the first, and a 1D result if it is the last. */
    struct view source_view, result_view;
};

struct subtransform {
    const struct task *task;
    struct layout layout;
    bool keeps_order; /* the order of the axes in memory stays, whatever `layout` has */
    axis_set axes;

    /* If not 0, element (j, k) is first multiplied by a root of this order, to the power jk. */
    int64_t twiddle_order;
    int twiddle_axes[2];

    /* If set, the one axis and the lengths of `layout` are those of a matrix. Otherwise the axes
     * are the problem's, and the layout takes whatever lengths the array has by then. */
    bool is_factor;
    struct factor factor;

    /* If set, this is an operator's pointwise pass, which transforms its axis there and back. */
    const struct pointwise *pointwise;
};

/* A line of n0 n1 elements, with element j0 n1 + j1 at index j0 of axis[0] and j1 of axis[1]. */
struct matrix {
    int axis[2];
    struct layout whole[2]; /* in whole[i], no two ranks share axis[i] */
};

struct factorization {
    struct subtransform at[MOST_SUBTRANSFORMS];
    int count;
    struct matrix matrix; /* if the subtransforms are factors */
};

/* What a strategy is asked for. */
struct request {
    const struct spec *spec;
    const struct rank_context *context;
    const struct task *task;
    axis_set axes;

    /* An operator's way there has no `to`, as it may end anywhere. Its way back has no `from`. */
    const struct layout *from, *to;

    bool shares_lines; /* there is one axis, and it is to be taken as a matrix */
    bool balanced;     /* `from` has a subset, which should be dealt out evenly to all ranks */
    bool in_place;     /* all is done within the caller's buffer */
};

/* The one axis of a set; of several, the last. */
static inline int axis_of(axis_set axes)
{
    return bit_length(axes >> 1);
}

/* Adds a subtransform of the problem's own axes, and returns it. */
static inline struct subtransform *factorization_add(struct factorization *factorization,
                                                     const struct task *task,
                                                     const struct layout *layout, axis_set axes)
{
    struct subtransform *sub = &factorization->at[factorization->count++];
    *sub = (struct subtransform){task, *layout, .keeps_order = true, .axes = axes};
    return sub;
}

#endif
