/* Local work as a chain of passes. */
#ifndef WEFFT_PLAN_PASS_CHAIN_H
#define WEFFT_PLAN_PASS_CHAIN_H

#include "plan/pass/turn.h"

struct chain {
    struct draft draft[MAX_LOOPS + 1];
    int count; /* at least 1: work without transforms is a copy */
};

/* Plans `work` from one place of a box to another. Between two drafts the array is complex and
 * has no gaps. */
wefft_status chain_plan(const struct kernel_config *config, const struct work *work,
                        const struct patch *from, const struct patch *to, struct chain *chain);

#endif
