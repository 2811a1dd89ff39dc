/* Factoring of lengths. */
#ifndef WEFFT_PROBLEM_FACTOR_H
#define WEFFT_PROBLEM_FACTOR_H

#include <stdbool.h>
#include <stdint.h>

/* Whether no prime factor is above 31. The boxes of transposed order in 1D depend on this, and the
 * kernels must have a butterfly for each of those primes. */
bool factor_is_smooth(int64_t n);

/* Of `n`; or some larger number, if that is above 2^16. */
int64_t factor_largest_prime(int64_t n);

/* The divisor of `n` that is nearest to its square root from below, among those that let `ranks`
 * share both factors evenly if there are any. It is smooth. Boxes depend on it too. */
int64_t factor_near_root(int64_t n, int ranks);

/* A length of at least `n` that transforms fast, and that `ranks` share evenly if that is cheap. */
int64_t factor_fast_length(int64_t n, int ranks);

#endif
