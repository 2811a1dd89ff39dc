/* Tiles: how much of an array a work-group takes, and what a pass made of them costs. */
#ifndef WEFFT_TUNING_TILE_H
#define WEFFT_TUNING_TILE_H

#include "base/integer.h"
#include "tuning/config.h"

/* Completes the tile and the radices of a shape whose other fields are set. `transform` is false
 * for a copy. Returns false if a line of this length does not fit the device. */
bool tile_fit(const struct kernel_config *config, bool transform, int64_t lines,
              struct shape *shape);

/* The same for two transforming passes that share a GPU's kernel. Sets its items and cells. Returns
 * how much of their gain they lose, as their arithmetic is heavy or their tiles are ill matched;
 * infinite if they do not fit. */
double tile_fit_pair(const struct kernel_config *config, struct shape *const shapes[2],
                     struct pairing *pairing);

/* The share of a copy's time that two passes save if they meet in the cache over blocks this large.
 */
double tile_pair_gain(const struct kernel_config *config, int64_t block_bytes);

/* The largest prime for which a pass can apply Bluestein's method on chip; 0 if there is none. */
int64_t tile_longest_convolved(const struct kernel_config *config);

/* The local memory that a work-group of this shape takes. */
int64_t tile_local_bytes(const struct kernel_config *config, const struct shape *shape);

/* The time of a transforming pass over that of a copy; infinite if it does not fit. `along` says
 * that lines are contiguous both where they are loaded and where they are stored. */
double tile_cost(const struct kernel_config *config, int64_t length, bool along);

/* The same for a pass that takes a digit from each of two axes. */
double tile_joint_cost(const struct kernel_config *config, int64_t major, int64_t minor);

/* The same for a packed plane or cube, or for the pointwise pass of an operator. The shape has its
 * length, its sides, and its axes or its fields. */
double tile_fused_cost(const struct kernel_config *config, struct shape shape);

/* The fields of which a GPU's tile holds lines at once. */
static inline int64_t tile_fields(const struct shape *shape)
{
    return max64(1, max64(shape_inputs(shape), shape_outputs(shape)));
}

/* The lines of each field that a work-group takes. */
static inline int64_t tile_lines(const struct shape *shape)
{
    return IS_TWO_FOR_ONE(shape->body.kind) ? 2 * shape->width : shape->width;
}

/* The elements that a line has in memory, unless an op says otherwise. */
static inline int64_t tile_points(const struct shape *shape)
{
    if (shape->body.kind == BODY_TYPE_IV) return 2 * shape->length;
    return shape_points(shape) ? shape_points(shape) : shape->length;
}

/* The tiles in so many of a pass's lines, which are whole sections. */
static inline int64_t tile_count(const struct nest *nest, int64_t lines)
{
    const int64_t section = nest->shape.sectioned ? nest->section : max64(1, lines);
    return lines / section * ceil_div(section, tile_lines(&nest->shape));
}

#endif
