/* A stage takes the array from one place where it rests to another, and transforms some axes on the
 * way. It goes subset by subset, so that the workspace need only hold one. */
#ifndef WEFFT_PLAN_PARTS_PARTITION_H
#define WEFFT_PLAN_PARTS_PARTITION_H

#include "plan/builder/builder.h"
#include "plan/schedule/buffers.h"

/* What the stages of a task share. All ranks have the same `room`, and make the same moves. */
struct staging {
    const struct spec *spec;
    const struct task *task;
    const struct rank_context *context;
    struct schedule *schedule;
    struct buffer_rules rules;
    double room; /* the bytes that a rank's part of a subset should not pass */
};

struct rest {
    struct array array;
    enum buffer buffer;
};

struct stage {
    struct rest from, to;
    axis_set axes;
    double scale;
    struct subset subsets; /* the first of them */
};

/* The axes that subsets and cuts may divide while `axes` are transformed. */
axis_set stage_free_axes(const struct staging *staging, axis_set axes);

int64_t stage_most_subsets(int ranks);

/* Sets the fewest subsets that keep within the room, as far as that can be done if lines of `whole`
 * axes stay on one rank. Returns the bytes that a rank then takes. */
double stage_choose_subsets(const struct staging *staging, axis_set whole, struct stage *stage);

/* What the longest of its lines takes. */
double stage_line_bytes(const struct staging *staging, const struct stage *stage);

/* Steps to the next subset. Returns false after the last. */
bool stage_next_subset(struct subset *subset);

/* Makes the moves of one subset, between a builder's ends. */
typedef wefft_status stage_moves(const struct staging *staging, const void *state,
                                 struct builder *builder);

/* Adds the steps that take an array from one rest to another, each of them windowed already.
 * `moves` may be NULL. */
wefft_status stage_add_subset(const struct staging *staging, const struct rest *from,
                              const struct rest *to, double scale, stage_moves *moves,
                              const void *state);

struct rest stage_windowed(struct rest rest, const struct subset *subset);

/* A rest in the workspace, which grows to hold it. */
struct rest stage_rest_in(const struct staging *staging, enum buffer buffer,
                          const struct layout *layout, enum format format);

#endif
