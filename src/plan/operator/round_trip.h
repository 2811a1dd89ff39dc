/* A round trip is a strategy for an operator: the way to the middle, and the same way back. */
#ifndef WEFFT_PLAN_OPERATOR_ROUND_TRIP_H
#define WEFFT_PLAN_OPERATOR_ROUND_TRIP_H

#include "plan/builder/builder.h"

struct halfway {
    struct pointwise pointwise; /* comes with its fields and reductions, and with no axis */
    struct layout table;        /* the shares of the points at which the function runs */
    bool digits; /* whether the axes of those are digits, weighted as in turn.position */
};

struct round_trip {
    /* Makes all moves ahead of the middle, and describes it. */
    wefft_status (*there)(const struct spec *spec, struct builder *builder,
                          struct halfway *halfway);

    /* Makes all that follow it but the last. */
    wefft_status (*back)(const struct spec *spec, struct builder *builder,
                         const struct pointwise *pointwise);
};

extern const struct round_trip round_trip_line, round_trip_by_axes;

/* Whether the first of those suits a problem; the other takes all the rest. */
bool round_trip_is_a_line(const struct spec *spec, const struct rank_context *context);

/* Whether the lines along an axis of the builder's array are contiguous. */
static inline bool round_trip_runs_along(const struct builder *builder, int axis)
{
    const struct layout *layout = builder_layout(builder);
    int place = AXES - 1;
    while (layout->storage.order[place] != axis && layout->n[layout->storage.order[place]] == 1)
        place--;
    return layout->storage.order[place] == axis;
}

#endif
