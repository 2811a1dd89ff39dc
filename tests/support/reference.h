/* What a problem should give, for the whole array, from serial FFTW in long double. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include <complex.h>
#include <wefft.h>

typedef long double complex exact;

bool side_is_real(const wefft_problem *problem, wefft_side side);
int64_t side_length(const wefft_problem *problem, wefft_side side, int axis);

/* Indices above half of this have negative wavenumbers; 0 where none has. */
int64_t side_period(const wefft_problem *problem, wefft_side side, int axis);

/* With the defaults filled in. */
wefft_axis axis_sort(const wefft_problem *problem, int axis);

static inline int64_t at_least_1(int64_t count)
{
    return count ? count : 1;
}

/* The arrays of all batch axes together. */
int64_t batch_count(const wefft_problem *problem);

/* The number of values on one side, over all ranks. They are numbered in C order, with the batches
 * slowest and the members of a tuple fastest. */
int64_t reference_count(const wefft_problem *problem, wefft_side side);

/* A random value of a side, which the problem's precision holds exactly. A half spectrum is not
 * Hermitian where it could be. */
exact reference_input(const wefft_problem *problem, wefft_side side, int64_t number, uint64_t seed);

/* The result for that input. The caller frees it. */
exact *reference_result(const wefft_problem *problem, wefft_direction direction, uint64_t seed);

/* The same for any input. */
exact *reference_transform(const wefft_problem *problem, wefft_direction direction,
                           const exact *input);

/* The relative L2 error that wefft promises. 0 means that every bit must survive. */
double reference_bound(const wefft_problem *problem, wefft_direction direction);

static inline wefft_side side_read(wefft_direction direction)
{
    return direction == WEFFT_FORWARD ? WEFFT_INPUT : WEFFT_OUTPUT;
}

static inline wefft_side side_written(wefft_direction direction)
{
    return direction == WEFFT_FORWARD ? WEFFT_OUTPUT : WEFFT_INPUT;
}

#endif
