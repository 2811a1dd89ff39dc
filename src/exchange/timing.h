/* Timing the ways that have been proven, so that each pair of ranks keeps its fastest. */
#ifndef WEFFT_EXCHANGE_TIMING_H
#define WEFFT_EXCHANGE_TIMING_H

#include "exchange/fabric.h"

/* Ways are tried from the one that is usually fastest on. A later one must win clearly, so that
 * noise decides nothing. */
static inline bool timing_wins(double later_seconds, double earlier_seconds)
{
    return 1.25 * later_seconds < earlier_seconds;
}

/* Collective. Times each pair of GPUs in a node whose link has this way; the two direct ways count
 * as one. A pair keeps the way if nothing could be faster, or if there is no time left to try.
 * Otherwise its link is staged again, so that the next way is tried for it too. */
wefft_status timing_in_node(struct fabric *fabric, enum way way);

/* Gives each pair that was staged again the fastest of its ways. */
void timing_keep_fastest(struct fabric *fabric);

/* Collective. Times the present way between nodes, and sets the size of its packets. With a
 * `packet_bytes` other than 0, it tries only that size. */
wefft_status timing_between_nodes(struct fabric *fabric, int64_t packet_bytes, double *seconds);

#endif
