/* The receiving side of an all-to-all. A message arrives in one run of memory. If each piece is
 * such a run of the rank's new box, it is received there. Otherwise all pieces are received one
 * behind the other, and a step of its own unpacks them. */
#ifndef WEFFT_PLAN_BUILDER_ARRIVAL_H
#define WEFFT_PLAN_BUILDER_ARRIVAL_H

#include "base/integer.h"
#include "plan/schedule/rank_context.h"
#include "plan/schedule/schedule.h"
#include "problem/view.h"

/* The same boxes, in an order of the axes that makes the pieces from `from` contiguous, if that
 * order costs nothing. */
struct layout arrival_reorder(const struct layout *from, const struct layout *to,
                              enum format format);

enum { DIRECT_PLACES = 1 + MAX_DIRECT * MOST_SPLIT_PARTS };

struct reshape {
    const struct rank_context *context;
    struct layout from;
    const struct layout *to;
    enum format format; /* on the wire */
    size_t result;      /* the buffer in which the new boxes should end; or BUFFER_NONE */
    bool into_caller;   /* that is an array of the caller's, which receives no messages */

    /* For each direct peer, by arrival_place: whether it unpacks, and the element of its rank's
     * receive buffer at which its box starts, or if it unpacks, this rank's pieces. */
    struct packing {
        bool packed;
        int64_t first;
    } packing[DIRECT_PLACES];
};

/* On the wire. Only a format that is never stored would have none. */
static inline int64_t reshape_element_bytes(const struct reshape *reshape)
{
    return max64(1, format_bytes(reshape->format, reshape->context->config.precision));
}

/* A number for each rank, or virtual rank, that is reached directly; 0 for the others. */
static inline int arrival_place(const struct reshape *reshape, int rank)
{
    const int slot = reshape->context->slots[rank], count = layout_split_count(reshape->to);
    return slot ? 1 + (slot - 1) * count + rank % count : 0;
}

/* Fills in `packing`. */
wefft_status arrival_survey(struct reshape *reshape);

/* Adds the STEP_START, with its receive buffer and all that this rank receives. */
wefft_status arrival_open_step(const struct reshape *reshape, struct schedule *schedule,
                               size_t from);

/* Adds the step that unpacks, if this rank needs one. */
wefft_status arrival_unpack(const struct reshape *reshape, struct schedule *schedule);

#endif
