/* The rank that is planned for. */
#ifndef WEFFT_PLAN_SCHEDULE_RANK_CONTEXT_H
#define WEFFT_PLAN_SCHEDULE_RANK_CONTEXT_H

#include "tuning/config.h"

struct rank_context {
    int rank, ranks;
    struct kernel_config config;
    const uint8_t *slots; /* for each rank: its `slot` in a target, 0 if it takes messages */

    bool messages;   /* some pair of all ranks takes messages, each of which must land in one run */
    bool gpus_only;  /* no rank has a CPU device */
    bool by_address; /* this rank's leave and land with no ring, so only in wefft's own memory */

    int64_t longest_convolved; /* the least tile_longest_convolved of all ranks */
};

#endif
