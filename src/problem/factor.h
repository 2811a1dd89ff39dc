/* Factoring of lengths. */
#ifndef WEFFT_PROBLEM_FACTOR_H
#define WEFFT_PROBLEM_FACTOR_H

#include <stdbool.h>
#include <stdint.h>

/* Whether no prime factor is above 13. Released boxes rest on this, so it may never change; what
 * the kernels can do is a question for tuning/radices.h. */
bool factor_is_smooth(int64_t n);

/* Of `n`; or some larger number, if that is above 2^16. */
int64_t factor_largest_prime(int64_t n);

/* The divisor of `n` that is nearest to its square root from below, among those that let `ranks`
 * share both factors evenly if there are any. Its prime factors are at most 31, as are those of a
 * length that needs no convolution. Released boxes rest only on the answers for smooth lengths. */
int64_t factor_near_root(int64_t n, int ranks);

/* A length of at least `n` that transforms fast, and that `ranks` share evenly if that is cheap. */
int64_t factor_fast_length(int64_t n, int ranks);

#endif
