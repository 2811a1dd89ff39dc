/* Checking the fields of a wefft_problem. */
#ifndef WEFFT_PLAN_PROBLEM_H
#define WEFFT_PLAN_PROBLEM_H

#include "base/error.h"

/* Leaves room for the bytes of an element, and for padding, in 63 bits. */
#define MOST_ELEMENTS (INT64_C(1) << 54)

/* Refuses what is out of range, and fills in the defaults that need no strategy. Real sides become
 * WEFFT_REALS, and opaque bytes become tuples of the largest numbers that they are a multiple of.
 */
wefft_status problem_check(wefft_problem *problem, int ranks);

/* A hash of each thing in a checked problem that all ranks must agree on. */
enum { FINGERPRINT_SIZE = 40 };
struct fingerprint {
    uint64_t field[FINGERPRINT_SIZE];
};
struct fingerprint problem_fingerprint(const wefft_problem *problem);

/* The name of the first field in which two problems differ, or NULL. */
const char *problem_difference(const struct fingerprint *a, const struct fingerprint *b);

struct problem_text {
    char text[384];
};

/* Such as "c2c 8192x8192, double, transposed order, in place". The keys of wisdom files hold
 * this text, so its words may not change. */
struct problem_text problem_summary(const wefft_problem *problem);

#endif
