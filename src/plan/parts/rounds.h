/* A four-step transform in less room than its matrix takes. The columns wait in an intermediate
 * array, and the modes are made in R rounds: round r makes those that leave r when divided by R. It
 * splits each column into R blocks, keeps only mode r of the transform across the blocks, and so
 * holds 1/R of the array from its first pass on. */
#ifndef WEFFT_PLAN_PARTS_ROUNDS_H
#define WEFFT_PLAN_PARTS_ROUNDS_H

#include "plan/parts/partition.h"

/* They need two unused axes, and do not suit cyclic order, a convolution or a gap in the modes. */
bool rounds_are_possible(const struct spec *spec, const struct task *task, int axis);

/* For the sweep's part in hand, whose subtransforms are the two factors. It reads all of the part
 * before it writes any, and takes no rounds if the room suffices. */
wefft_status rounds_add(const struct planning *planning, const struct sweep *sweep);

#endif
