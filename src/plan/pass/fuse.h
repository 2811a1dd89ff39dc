/* Making one pass of two that follow each other. Only the GPU kernel can run the results. */
#ifndef WEFFT_PLAN_PASS_FUSE_H
#define WEFFT_PLAN_PASS_FUSE_H

#include "plan/pass/desc.h"

/* Two passes that store where they load, with no ops, become one whose line is a small plane:
 * the last digit of one axis, by the first of the next. */
void fuse_plane(struct pass_desc *first, const struct pass_desc *second);

/* A pass along contiguous lines or planes, and the pass along the next axis, become one that takes
 * packed planes or cubes, if that is faster. Returns whether `second` now does the work of both. */
bool fuse_packed(const struct kernel_config *config, const struct pass_desc *first,
                 struct pass_desc *second);

/* The last pass of a convolution's forward transform, and the first of its backward one, if they
 * work on the same lines. Returns whether `second` now does the work of both. */
bool fuse_filter(const struct pass_desc *first, struct pass_desc *second);

#endif
