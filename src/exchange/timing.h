/* Timing the methods that have been proven, so that each pair of ranks keeps its fastest. */
#ifndef WEFFT_EXCHANGE_TIMING_H
#define WEFFT_EXCHANGE_TIMING_H

#include "exchange/trial.h"

/* Methods are tried from the one that is usually fastest on. A later one must win clearly, so that
 * noise decides nothing. */
static inline bool timing_wins(double later_seconds, double earlier_seconds)
{
    return 1.25 * later_seconds < earlier_seconds;
}

/* Collective. Repeats a trial_shift a few times, and gives the best time of the slowest rank that
 * takes part. */
wefft_status timing_shift(struct trial *trial, int to, int from, int64_t bytes, double *seconds);

/* Collective. Times each pair of GPUs in a node whose link has this method; the two direct methods
 * count as one. A pair keeps the method if nothing could be faster, or if there is no time left to
 * try. Otherwise its link is staged again, so that the next method is tried for it too. */
wefft_status timing_in_node(struct transport *transport, enum method method);

/* Gives each pair that was staged again the fastest of its methods. */
void timing_keep_fastest(struct transport *transport);

/* Collective. Times the present method between nodes, and sets the size of its packets. With a
 * `packet_bytes` other than 0, it tries only that size. */
wefft_status timing_between_nodes(struct transport *transport, int64_t packet_bytes,
                                  double *seconds);

#endif
