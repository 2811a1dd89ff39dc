/* Running a plan on random data, and comparing every element with the reference. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "placement.h"

/* These are collective over all ranks, which may each be in a trial of another communicator. */

/* Also checks that the boxes tile the array, that `src` is preserved, and that no other byte of
 * `dst` changes. Returns the error, on the first rank of the communicator. */
double trial_run(const struct trial *trial, wefft_direction direction);

/* Plans the problem on all ranks, and runs it in both directions, in a random kind of memory. */
void verify(const wefft_problem *problem);

/* The same in this kind, and whether or not it is sampled. */
void verify_in(const wefft_problem *problem, enum placement memory);

/* Gives the problem four callbacks that multiply by factors of which trials know. */
void add_scaling_callbacks(wefft_problem *problem);

/* Draws the fields that every problem can have. */
void draw_options(wefft_problem *problem);

/* Verifies the problem with those drawn. */
void verify_varied(wefft_problem problem);

wefft_order draw_order(void);

/* A random grid that suits the ranks and the axes, or none. */
void draw_grid(wefft_problem *problem);

#endif
