/* Where a builder's steps go. */
#ifndef WEFFT_PLAN_BUILDER_BUILD_H
#define WEFFT_PLAN_BUILDER_BUILD_H

#include "plan/schedule/rank_context.h"
#include "plan/schedule/schedule.h"

struct in_place;

/* At most one of the last two is set. */
struct build {
    const struct rank_context *context;
    struct schedule *schedule;
    bool detour;                         /* never let the first step write `dst` */
    bool aligns;                         /* wefft's own arrays may have padded rows */
    struct in_place *in_place;           /* all is done in place */
    struct intermediates *intermediates; /* no step is made: only the exchanges are noted */
};

#endif
