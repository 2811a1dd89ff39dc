/* One case, run by some contenders side by side. */
#ifndef WEFFT_BENCH_COMPARISON_H
#define WEFFT_BENCH_COMPARISON_H

#include "contenders.h"
#include "reference.h"

struct comparison {
    const struct bench_case *asked;
    const struct reference *reference; /* NULL if the case needs none */
    const struct contender *contenders;
    size_t count;
    int runs;
    bool show_steps;
};

/* Collective. The contenders take turns, so that a drift in the machine's speed hits all alike.
 * Completes a record for each, whose labels are set, and prints it on rank 0. */
void comparison_run(const struct comparison *comparison, struct record *records);

enum { MOST_RUNS = 1001 };

#endif
