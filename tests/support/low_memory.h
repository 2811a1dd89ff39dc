/* With its usual scratch, `low_memory` does a small problem in one go. These make the scratch so
 * small that it takes the ways that a large problem would. */
#ifndef TESTS_LOW_MEMORY_H
#define TESTS_LOW_MEMORY_H

#include "trial.h"

/* Collective. Replaces `context` with one whose plans in place take this much scratch; 0 for the
 * usual. */
void limit_scratch(int64_t bytes);

enum { WAYS = 12, WAY_SCRATCH = 16384 };

/* A transpose for each way of working in place, given WAY_SCRATCH and double precision. Each rank
 * transposes a matrix of the same shape, however many there are. */
wefft_problem way_problem(int way);

/* Collective. The forward plan must have a step with the name that is peculiar to the way. */
void require_way(int way, const wefft_problem *problem);

/* Collective. The name of some forward step must have these words. */
void require_step(const wefft_plan *plan, const char *words);

#endif
