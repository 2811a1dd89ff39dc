/* Tiles: how much of an array a work-group takes, and what a pass made of them costs. */
#ifndef WEFFT_TUNING_TILE_H
#define WEFFT_TUNING_TILE_H

#include "base/integer.h"
#include "tuning/config.h"

/* Completes the tile and the radices of a shape whose other fields are set. `transform` is false
 * for a copy. Returns false if a line of this length does not fit the device. */
bool tile_fit(const struct kernel_config *config, bool transform, struct shape *shape);

/* The local memory that a work-group of this shape takes. */
int64_t tile_local_bytes(const struct kernel_config *config, const struct shape *shape);

/* The time of a transforming pass over that of a copy; infinite if it does not fit. `along` says
 * that lines are contiguous both where they are loaded and where they are stored. */
double tile_cost(const struct kernel_config *config, int64_t length, bool along);

/* The same for a pass that takes a digit from each of two axes. */
double tile_joint_cost(const struct kernel_config *config, int64_t major, int64_t minor);

/* The same for the middle of an operator, whose shape has its length, its fields and its sides. */
double tile_middle_cost(const struct kernel_config *config, struct shape shape);

/* The fields of which a GPU's tile holds lines at once. */
static inline int64_t tile_fields(const struct shape *shape)
{
    return max64(1, max64(shape->inputs, shape->outputs));
}

#endif
