/* Checking the fields of a wefft_problem. */
#ifndef WEFFT_PLAN_PROBLEM_H
#define WEFFT_PLAN_PROBLEM_H

#include "base/error.h"

/* Refuses what is out of range, and fills in the defaults that need no strategy. */
wefft_status problem_check(wefft_problem *problem, int ranks);

/* The name of the first field in which two checked problems differ, or NULL. */
const char *problem_difference(const wefft_problem *a, const wefft_problem *b);

struct problem_text {
    char text[256];
};

/* Such as "c2c 8192x8192, double, transposed order, in place". */
struct problem_text problem_summary(const wefft_problem *problem);

#endif
