/* Overlapping passes with exchanges. A rank has planned one chain of steps for each of its virtual
 * ranks, and this merges them into one order.
 *
 * An exchange between n virtual ranks on each side is a matrix of n x n blocks: row i is what
 * sender i packs, and column j is what receiver j needs. The first rows leave as soon as they are
 * packed. By the time that all rows are packed, the link has got through only those. The rest then
 * travels column by column, so that receiver j can work while column j + 1 arrives. For n = 4, the
 * blocks leave in this order:
 *
 *     1 1 1 1
 *     2 2 2 2
 *     3 4 5 6
 *     3 4 5 6
 *
 * So only the first row's packing and the last column's passes are not hidden. */
#ifndef WEFFT_PLAN_SCHEDULE_INTERLEAVE_H
#define WEFFT_PLAN_SCHEDULE_INTERLEAVE_H

#include "base/integer.h"
#include "plan/schedule/schedule.h"

/* The work up to an exchange or up to the end, and that exchange. All ranks must have the same, so
 * the sizes are those of the whole array. */
struct phase {
    double work, sent; /* in bytes; a pass counts its array once */
    bool diagonal;     /* receiver j needs only what sender j packs, as in a batch */
    bool has_function; /* of an operator */
};

typedef LIST(struct phase) phase_list;

/* The virtual ranks' receive buffers lie one behind the other in their rank's. */
static inline int64_t interleave_pitch(int64_t bytes)
{
    return round_up(bytes, WORK_ALIGNMENT);
}

/* Chain i has the steps from first[i] up to first[i + 1], and the last ends the schedule. Their
 * peers are virtual ranks, and become real ones. Without `messages`, the passes move all data. */
wefft_status interleave_chains(struct schedule *schedule, const size_t *first, int count,
                               const phase_list *phases, bool messages);

#endif
