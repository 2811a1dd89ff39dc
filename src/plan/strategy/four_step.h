/* The three steps of a distributed 1D transform. With N = n0 n1, input j0 n1 + j1 and
 * output k0 + n0 k1: transform along axis 0, multiply (k0, j1) by exp(-2 pi i k0 j1 / N), and
 * transform along axis 1. */
#ifndef WEFFT_PLAN_STRATEGY_FOUR_STEP_H
#define WEFFT_PLAN_STRATEGY_FOUR_STEP_H

#include "plan/strategy/formula.h"
#include "plan/strategy/strategy.h"

/* All three steps, from axis `first` of decomposition_matrix, which must be whole. */
wefft_status three_step_transform(const struct spec *spec, struct builder *builder, int64_t length,
                                  int first, int sign);

/* Multiplies the spectrum of the padded input by that of the chirp. */
wefft_status three_step_filter(const struct spec *spec, struct builder *builder,
                               const struct formula *formula, struct chirp chirp);

/* The same, and on to the convolution in the input's own matrix. */
wefft_status three_step_convolve(const struct spec *spec, struct builder *builder,
                                 const struct formula *formula, struct chirp chirp);

#endif
