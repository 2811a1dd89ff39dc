/* Checking the fields of a wefft_problem. */
#ifndef WEFFT_PROBLEM_CHECK_H
#define WEFFT_PROBLEM_CHECK_H

#include "base/error.h"

/* Leaves room for the bytes of an element, and for padding, in 63 bits. */
#define MOST_ELEMENTS (INT64_C(1) << 54)

/* Refuses what is out of range, and fills in the defaults that need no strategy. Real sides become
 * WEFFT_REALS, and opaque bytes become tuples of the largest numbers that they are a multiple of.
 */
wefft_status problem_check(wefft_problem *problem, int ranks);

wefft_status check_function_name(const char *field, const char *name);

#endif
