/* Random data for a benchmark, and checks of what a plan makes of it. No FFT serves as a reference:
 * samples of the result are worked out from the definition. */
#ifndef WEFFT_TOOL_DATA_H
#define WEFFT_TOOL_DATA_H

#include <complex.h>
#include <wefft.h>

/* This rank's share of one side, on the host. */
struct signal {
    const wefft_problem *problem;
    wefft_side side;
    wefft_format format; /* WEFFT_REALS on a real side */
    wefft_box box;
    void *data;
};

uint64_t scramble(uint64_t x);

/* `place` counts values. Only reals and interleaved values can be set. */
double complex signal_get(const struct signal *signal, int64_t place);
void signal_set(struct signal *signal, int64_t place, double complex value);

/* Each value depends only on the rank and on its place in the buffer. */
void signal_randomise(struct signal *signal);

/* Collective. The root mean square error of samples of `output`, relative to a typical value. The
 * sides of the two say the direction. */
double signal_sample_error(const struct signal *input, const struct signal *output);

/* Collective. The relative L2 error of all elements after a forward and a backward transform,
 * whose scales must undo problem_gain. */
double signal_round_trip_error(const struct signal *input, const struct signal *returned);

#endif
