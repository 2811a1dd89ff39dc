/* How wefft deals an array out to the ranks. What this gives the two sides of a problem is part of
 * the API, and may never change. */
#ifndef WEFFT_PROBLEM_DECOMPOSITION_H
#define WEFFT_PROBLEM_DECOMPOSITION_H

#include "problem/spec.h"

/* Sets the grid and the sides, or says why the problem cannot be dealt out. */
wefft_status decomposition_choose(struct spec *spec);

/* All of the array on one side of the transform, in C order. An operator's has one field. */
struct layout decomposition_domain(const struct spec *spec, wefft_side domain);

/* All of one side's array, in C order. */
struct layout decomposition_whole(const struct spec *spec, wefft_side side);

/* On a grid of P0 x P1 ranks, the three orientations of pencils are
 *     n0/P0 x n1/P1 x n2,   n0/P0 x n1 x n2/P1,   n0 x n1/P0 x n2/P1.
 * Slabs, where P1 is 1, need only the first and the last. */
enum { ORIENTATIONS = 3 };
struct layout decomposition_pencils(struct layout whole, const int grid[2], int orientation);

/* A line of this length as an n0 x n1 array, shared out along `axis`. Axis 0 is contiguous: the
 * first exchange of a 1D transform has a pass to itself, which can reorder the array for free, and
 * after the second the pieces land in one stretch each. */
struct layout decomposition_matrix(const struct spec *spec, int64_t length, int axis);

#endif
