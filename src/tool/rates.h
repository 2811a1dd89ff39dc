/* Timing problems on some of the ranks, and finding the rates with which the model predicts
 * those times. */
#ifndef WEFFT_TOOL_RATES_H
#define WEFFT_TOOL_RATES_H

#include "tool.h"

/* Some ranks, and this one's place among them, or -1. */
struct members {
    int count, place;
};

/* A problem in which only the members have a share. */
struct timed {
    wefft_problem problem; /* as it would be for a job of only those */
    double seconds, copy_seconds;
    bool correct;
};

/* Collective. With `large`, the shares are large enough to show a rate; otherwise each piece is one
 * element. */
struct timed rates_time_transpose(wefft_context *context, struct members members, bool large);

/* A CPU's passes are bound by arithmetic, so a copy says little about them. Its device rate is the
 * one that explains the time of this transform, which has no exchange. */
static inline wefft_problem rates_local_fft(int ranks)
{
    return (wefft_problem){.ndim = 3, .n = {64L * ranks, 256, 256}, .axis = {WEFFT_AXIS_SKIP}};
}

/* Collective. */
struct timed rates_time_local_fft(wefft_context *context);

/* Of one member's share. */
double rates_share_bytes(const struct timed *timed, int members);

/* Sets one of the machine's rates, or its latency, so that the model predicts the problem's time.
 * Leaves 0 there if that makes no difference. */
void rates_fit(const struct timed *timed, wefft_machine *machine, double *number);

/* As options of "wefft plan". */
void rates_print(const wefft_machine *machine);

#endif
