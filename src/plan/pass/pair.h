/* A pair is two neighbouring passes in one launch. It goes through the array in blocks that fit the
 * cache, so the second pass finds each block there. */
#ifndef WEFFT_PLAN_PASS_PAIR_H
#define WEFFT_PLAN_PASS_PAIR_H

#include "plan/pass/desc.h"

struct pair {
    struct pass_desc desc[2]; /* with their nests written */
    double gain; /* in copies; 0 if the passes cannot pair, and then nothing else is set */
    bool may_overwrite;
    int64_t block_bytes; /* of the buffer that holds the blocks; 0 if they lie in the result */
};

/* A smaller array stays in the cache anyway. */
bool pair_is_worth_it(const struct kernel_config *config, int64_t elements);

/* The second pass loads what the first has stored. Neither has been fitted. */
void pair_plan(const struct kernel_config *config, const struct pass_desc *first,
               const struct pass_desc *second, struct pair *pair);

#endif
