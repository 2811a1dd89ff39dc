/* Where a plan's time goes, with WEFFT_PROFILE=1. */
#ifndef WEFFT_EXECUTE_PROFILE_H
#define WEFFT_EXECUTE_PROFILE_H

#include "exchange/pipeline.h"

enum { PROFILE_OWN, PROFILE_LEAST, PROFILE_MOST };
enum { FIGURE_TOTAL, FIGURE_PASSES, FIGURE_TRANSFERS, FIGURE_WAITING, FIGURE_SENT, FIGURES };

struct profile {
    bool wanted;
    int64_t executions;
    double totals[PROFILE_MOST + 1][FIGURES];
    double start; /* of the execution under way */
    struct stopwatch stopwatch;
};

/* NULL if this execution is not to be profiled. */
struct stopwatch *profile_start(struct profile *profile, struct runtime *runtime);

/* Collective, once the device has finished. The ranks compare their totals now, so that a plan can
 * be asked, or destroyed, without a message. */
wefft_status profile_stop(struct profile *profile, const struct communicator *communicator,
                          const struct schedule *schedule);

wefft_profile profile_totals(const struct profile *profile, int whose);

/* On stderr, if there is anything to tell. */
void profile_print(const struct profile *profile, const struct spec *spec);

#endif
