/* Finding where the problems of two ranks differ. */
#ifndef WEFFT_PROBLEM_FINGERPRINT_H
#define WEFFT_PROBLEM_FINGERPRINT_H

#include "problem/spec.h"

/* A hash of each thing in a checked problem that all ranks must agree on. */
enum { FINGERPRINT_SIZE = 48 };
struct fingerprint {
    uint64_t field[FINGERPRINT_SIZE];
};
struct fingerprint problem_fingerprint(const struct spec *spec);

/* The name of the first field in which two problems differ, or NULL. */
const char *problem_difference(const struct fingerprint *a, const struct fingerprint *b);

#endif
