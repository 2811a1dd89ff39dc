/* Into how many parts a rank should split its box, so that passes and exchanges overlap. A rough
 * estimate gives the counts that are worth planning, and the model then judges their schedules.
 * All ranks get the same attempts and counts. */
#ifndef WEFFT_PLAN_OVERLAP_H
#define WEFFT_PLAN_OVERLAP_H

#include "plan/parts/part.h"

/* The attempt with the split that the tuning asks for, or with one that only saves memory. It may
 * no longer have `together`. */
struct attempt overlap_first_attempt(const struct spec *spec, const struct rank_context *context,
                                     struct attempt attempt);

/* From `fewest` on, each is twice the last. A count is preferred to the smaller ones if its time is
 * at most `tolerance` times the least of theirs. */
struct split_counts {
    int fewest, most;
    double tolerance;
};

struct split_counts overlap_counts(const struct spec *spec, const struct rank_context *context,
                                   struct attempt attempt);

/* Adds the model's time for a schedule to `total`, and that of its busier link alone to `link`. */
wefft_status overlap_predict(const struct rank_context *context, const struct schedule *schedule,
                             double *total, double *link);

#endif
