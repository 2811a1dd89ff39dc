/* Boxes as the tests see them: walking one, and drawing a caller's own. */
#ifndef TESTS_SHARES_H
#define TESTS_SHARES_H

#include "harness.h"
#include "reference.h"

/* Calls `visit` for each value of a box, with its number in the reference and its place in the
 * buffer, counted in values. */
void box_walk(const wefft_problem *problem, wefft_side side, const wefft_box *box,
              void (*visit)(void *state, int64_t number, int64_t place), void *state);

/* Gives a box strides in a random order of its axes, and half of the time with gaps. */
void draw_strides(const wefft_problem *problem, wefft_box *box);

/* This rank's box in a random tiling of a side, in which some ranks may have nothing. */
wefft_box draw_brick(const wefft_problem *problem, wefft_side side);

#endif
