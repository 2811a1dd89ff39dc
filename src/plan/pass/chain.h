/* Local work as a chain of passes. */
#ifndef WEFFT_PLAN_PASS_CHAIN_H
#define WEFFT_PLAN_PASS_CHAIN_H

#include "plan/pass/pointwise.h"

struct chain {
    struct pass_desc desc[MAX_LOOPS + 1];
    int count; /* at least 1: work without transforms is a copy */
};

/* Plans `work` from one place of a box to another. Between passes the array is complex, packed. */
wefft_status chain_plan(const struct kernel_config *config, const struct work *work,
                        const struct box *from, const struct box *to, struct chain *chain);

#endif
