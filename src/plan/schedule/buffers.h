/* Giving each intermediate array of a schedule a buffer. */
#ifndef WEFFT_PLAN_SCHEDULE_BUFFERS_H
#define WEFFT_PLAN_SCHEDULE_BUFFERS_H

#include "plan/schedule/schedule.h"

struct buffer_rules {
    bool in_place;                    /* `src` is `dst` */
    bool direct_peers;                /* other ranks store into this one's buffers */
    bool by_address;                  /* as in struct rank_context */
    int64_t src_scratch, dst_scratch; /* bytes of each that may hold intermediate arrays */
    bool shared_dst;                  /* `dst` is memory that direct peers can reach */
};

/* For the steps from `first` on. */
void buffers_assign(struct schedule *schedule, size_t first, const struct buffer_rules *rules);

/* Lets those steps take `src` and `dst` for these buffers. */
void buffers_rename(struct schedule *schedule, size_t first, enum buffer src, enum buffer dst);

#endif
