/* An exchange in place: the ranks swap their pieces a chunk at a time. */
#ifndef WEFFT_PLAN_INPLACE_SWAP_H
#define WEFFT_PLAN_INPLACE_SWAP_H

#include "plan/inplace/steps.h"
#include "problem/view.h"

/* Both layouts have the same order in memory, and no gaps. */
struct swap {
    const struct rank_context *context;
    const struct layout *from, *to;
    int64_t rounds; /* the same on all ranks */
};

/* The rounds that a rank with this much scratch needs, if it gives and gets `values` in all. */
int64_t swap_rounds(int64_t values, int64_t scratch);

/* The number of runs of neighbouring values in the pieces that `rank` gives and gets. */
wefft_status swap_count_runs(const struct swap *swap, int rank, int64_t *runs);

wefft_status swap_add_steps(struct in_place *in_place, const struct swap *swap);

#endif
