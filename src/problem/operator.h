/* Checking an operator, and making its spec. */
#ifndef WEFFT_PROBLEM_OPERATOR_H
#define WEFFT_PROBLEM_OPERATOR_H

#include "problem/spec.h"

wefft_status spec_of_operator(const wefft_problem *problem, const wefft_pointwise *pointwise,
                              int ranks, struct spec *spec);

#endif
