/* Cutting the array between two passes into blocks that neither needs to leave. */
#ifndef WEFFT_PLAN_PASS_BLOCKS_H
#define WEFFT_PLAN_PASS_BLOCKS_H

#include "plan/pass/desc.h"

struct blocks {
    struct pass_desc desc[2]; /* of one block */

    /* The loops that count the blocks, finest first, as each of the two passes sees them. */
    struct loop loop[MAX_LOOPS][2];
    int loops;
    int64_t count;
};

/* The smallest blocks that keep the runs of both passes whole, and are not tiny. Returns false if
 * there would be only one. */
bool blocks_find(const struct kernel_config *config, const struct pass_desc *first,
                 const struct pass_desc *second, struct blocks *blocks);

/* Lets every block lie at the start of the array between the passes, without gaps but with its rows
 * aligned. Returns the elements that it takes; 0 if it cannot be done. */
int64_t blocks_pack(const struct kernel_config *config, struct blocks *blocks);

#endif
