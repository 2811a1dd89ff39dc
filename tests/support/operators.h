/* Operators with a function that uses all that it is told, checked against separate transforms. */
#ifndef TESTS_OPERATORS_H
#define TESTS_OPERATORS_H

#include "problems.h"

/* Gives the operator that function, and if it has any reductions, the two sums and the maximum that
 * the function reports. With `callbacks`, both ends get one that uses all that it is told. */
void add_test_function(wefft_problem *problem, wefft_pointwise *pointwise, bool callbacks);

/* Collective. Plans such an operator, and runs it on random data. */
void verify_operator_in(const wefft_problem *problem, const wefft_pointwise *pointwise,
                        enum placement memory);

/* The same in a random kind of memory, if it is sampled. */
void verify_operator(const wefft_problem *problem, const wefft_pointwise *pointwise);

/* Each field has at most about `elements`. */
void draw_any_operator(int64_t elements, struct drawn *drawn);

#endif
