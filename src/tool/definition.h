/* The transforms by their definitions: along each axis, mode k is the sum over j of a weight times
 * value j. The weight comes from a wave, whose phase is linear in j. */
#ifndef WEFFT_TOOL_DEFINITION_H
#define WEFFT_TOOL_DEFINITION_H

#include <complex.h>
#include <wefft.h>

/* exp(-2 pi i jk / n) */
long double complex root_of_unity(int64_t j, int64_t k, int64_t n);

long double complex axis_wave(const wefft_problem *problem, int axis, int64_t j, int64_t k);

/* WEFFT_R2R: the weight, given the wave. For the other kinds it is the wave itself. */
double axis_real_weight(const wefft_problem *problem, int axis, int64_t j, int64_t k,
                        double complex wave);

static inline int64_t at_least_1(int64_t count)
{
    return count ? count : 1;
}

/* The arrays of all batches, for each member of the tuples. */
int64_t problem_arrays(const wefft_problem *problem);

/* WEFFT_REALS on a real side. */
wefft_format problem_format(const wefft_problem *problem, wefft_side side);

/* The elements of one array. */
double problem_points(const wefft_problem *problem);

/* What a forward and a backward transform multiply by, unless they are scaled. */
double problem_gain(const wefft_problem *problem);

#endif
