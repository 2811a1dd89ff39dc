/* A problem in words. */
#ifndef WEFFT_PROBLEM_SUMMARY_H
#define WEFFT_PROBLEM_SUMMARY_H

#include "problem/spec.h"

struct problem_text {
    char text[384];
};

/* Such as "c2c 8192x8192, double, transposed order, in place". The keys of wisdom files hold
 * this text, so its words may not change. */
struct problem_text problem_summary(const wefft_problem *problem);

/* The same, and what an operator adds. */
struct problem_text spec_summary(const struct spec *spec);

#endif
