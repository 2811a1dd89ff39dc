/* A rank's share of one side on the host: filling it, and judging what a plan has left in it. */
#ifndef TESTS_ARRAYS_H
#define TESTS_ARRAYS_H

#include "shares.h"

enum { FENCE_BYTES = 256, POISON = 0xff }; /* as a number, the poison is a NaN */

/* It is followed by a fence. */
struct array {
    const wefft_problem *problem;
    wefft_side side; /* of that problem */
    wefft_box box;
    size_t bytes;
    void *data; /* for the caller to free */
    uint64_t seed;
};

/* All poison. */
struct array array_of(const wefft_problem *problem, wefft_side side, wefft_box box);

/* With the reference's input for this seed. */
void array_fill(struct array *array, uint64_t seed);

/* The real (0) or the imaginary (1) part of the value at a place. One that it lacks reads as 0. */
long double array_get(const struct array *array, int64_t place, size_t part);
void array_set(const struct array *array, int64_t place, size_t part, long double x);

bool array_is_planar(const struct array *array);
size_t array_real_bytes(const struct array *array);
bool is_poison(const void *data, size_t bytes);

/* Whether nothing was written past the box, nor into ghost cells or the gaps of a caller's box.
 * Spoils `dst`. */
bool array_kept_within_box(const struct array *src, struct array *dst);

/* Collective over `comm`, whose first rank has the whole of what is `wanted`, and gets the relative
 * L2 error of all shares. That is NaN if the boxes do not tile the array. */
double array_error(MPI_Comm comm, const struct array *dst, const exact *wanted);

#endif
