/* What the butterflies of the kernels can do. */
#ifndef WEFFT_TUNING_RADICES_H
#define WEFFT_TUNING_RADICES_H

#include "tuning/tuning.h"

enum { MOST_RADICES = 32 };

/* Largest first, and then a 0. */
struct radices {
    int64_t at[MOST_RADICES + 1];
};

/* Those that a tuning allows. All allow every prime, so that ranks agree on radices_suffice. */
struct radices radices_of(const struct tuning *tuning);

/* Whether butterflies alone can transform this length. */
bool radices_suffice(int64_t n);

/* The largest prime factor of such a length, and 2 for a length of 1. */
int64_t radices_largest_prime(int64_t n);

#endif
