/* What the planner knows of the rank that it plans for. */
#ifndef WEFFT_PLAN_SCHEDULE_RANK_CONTEXT_H
#define WEFFT_PLAN_SCHEDULE_RANK_CONTEXT_H

#include "tuning/config.h"

struct rank_context {
    int rank, ranks;
    struct kernel_config config;

    /* For each rank, the `slot` through which a pass stores into its buffer. That is 0 for a rank
     * which is reached by messages. */
    const uint8_t *slots;

    bool messages;   /* some ranks of the job use messages, each of which must arrive in one run */
    bool gpus_only;  /* no rank has a CPU device */
    bool by_address; /* this rank's messages are not staged, so they need memory that wefft owns */
    bool mixed;      /* the ranks differ in their `config` */

    int64_t longest_convolved; /* the least tile_longest_convolved of all ranks */
};

#endif
