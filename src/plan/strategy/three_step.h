/* What the strategies for distributed 1D transforms share. With N = n0 n1, input j0 n1 + j1 and
 * output k0 + n0 k1: transform along axis 0, multiply (k0, j1) by exp(-2 pi i k0 j1 / N), and
 * transform along axis 1. */
#ifndef WEFFT_PLAN_STRATEGY_THREE_STEP_H
#define WEFFT_PLAN_STRATEGY_THREE_STEP_H

#include "plan/spec.h"

/* The n0 x n1 array for this length, shared out along `axis`. Axis 0 is contiguous: the first
 * exchange has a pass to itself, which can turn the array for free, and after the second the
 * pieces land in one stretch each. */
struct layout three_step_matrix(const struct spec *spec, int64_t length, int axis);

/* Sets both sides to blocks of the problem's one axis. */
wefft_status three_step_lay_out_blocks(struct spec *spec);

/* Sees the array that the builder starts from as rows of `fold`, which run along `axis`. */
void three_step_fold_start(struct builder *builder, int64_t fold, int axis);

/* All three steps, from axis `first`, which must be whole. */
wefft_status three_step_transform(const struct spec *spec, struct builder *builder, int64_t length,
                                  int first);

#endif
