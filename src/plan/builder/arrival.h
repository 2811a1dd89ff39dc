/* How the pieces of an exchange arrive on a rank. A message lands in one run of memory. If each
 * piece has such a place in the rank's new share, it lands there, and the next pass reads it where
 * it is. Otherwise all land one behind the other, and a step of its own unpacks them. */
#ifndef WEFFT_PLAN_BUILDER_ARRIVAL_H
#define WEFFT_PLAN_BUILDER_ARRIVAL_H

#include "plan/schedule/rank_context.h"
#include "plan/schedule/schedule.h"
#include "problem/view.h"

/* The same shares in an order of the axes in which pieces from `from` are runs, if there is one
 * that is worth having. */
struct layout arrival_reorder(const struct layout *from, const struct layout *to,
                              enum format format);

struct reshape {
    const struct rank_context *context;
    struct layout from;
    const struct layout *to;
    enum format format; /* on the wire */
    bool into_result;   /* the new shares are the caller's array, in which no message lands */

    /* By slot: whether a direct peer unpacks, and from which element on this rank's pieces then
     * land. */
    struct packing {
        bool packed;
        int64_t first;
    } packing[1 + MAX_DIRECT];
};

/* Fills in `packing`. */
void arrival_survey(struct reshape *reshape);

/* Adds the exchange's step, with all that this rank receives. */
wefft_status arrival_open_step(const struct reshape *reshape, struct schedule *schedule);

/* Adds the step that unpacks, if this rank needs one. */
wefft_status arrival_unpack(const struct reshape *reshape, struct schedule *schedule);

#endif
