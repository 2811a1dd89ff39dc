/* The fields of a problem that say what happens along each axis. */
#ifndef WEFFT_PROBLEM_AXES_H
#define WEFFT_PROBLEM_AXES_H

#include "base/error.h"

/* Refuses what contradicts itself, and fills in `axis`, `modes` and `points`. The kind and the
 * lengths must have been checked. */
wefft_status axes_check(wefft_problem *problem);

wefft_axis axes_default(wefft_kind kind);

/* The number of the last axis of this sort in a checked problem, or -1. */
int axes_last(const wefft_problem *problem, wefft_axis sort);

#endif
