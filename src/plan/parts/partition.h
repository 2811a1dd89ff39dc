/* A sweep takes a whole array from one buffer to another, one part after the other, so that the
 * workspace need only hold one part. This file divides a sweep into its parts. */
#ifndef WEFFT_PLAN_PARTS_PARTITION_H
#define WEFFT_PLAN_PARTS_PARTITION_H

#include "plan/parts/part.h"

/* A part may be in so many buffers at once: before a pass, after it, and in a send buffer. */
enum { BUFFERS_OF_A_PART = 3 };

struct sweep {
    struct part part;        /* the one in hand */
    const struct task *task; /* by which its axes grow or shrink */
    axis_set axes;
    bool descending;

    /* What a rank holds of the largest part, and of the longest line. */
    double part_bytes, line_bytes;
};

/* Chooses the fewest parts that fit the room, as far as dividing the `free` axes can do that, and
 * starts at the first. Lines along the `whole` axes stay on one rank. If the sweep reads and writes
 * the same buffer, no part overwrites another's input. */
void partition_choose(const struct planning *planning, struct sweep *sweep, axis_set whole,
                      axis_set free);

int64_t partition_count(const struct sweep *sweep);

/* Goes on to the next part. After the last, it returns false and is back at the first. */
bool partition_next(const struct planning *planning, struct sweep *sweep);

/* The memory that the array takes on the rank which has most of it. */
double partition_array_bytes(const struct planning *planning, const struct array *array);

#endif
