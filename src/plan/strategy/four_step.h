/* The four-step FFT of a line that the ranks share. With N = n0 n1, input j0 n1 + j1 and output
 * k0 + n0 k1: transform the columns, transpose between the ranks, multiply element (k0, j1) by
 * exp(-2 pi i k0 j1 / N), and transform the rows. Strategies differ only in their matrix. */
#ifndef WEFFT_PLAN_STRATEGY_FOUR_STEP_H
#define WEFFT_PLAN_STRATEGY_FOUR_STEP_H

#include "plan/strategy/factorization.h"

/* The elements that the matrix must have. That is more than the axis has for some real-to-real
 * kinds, and if the line must be padded for Bluestein's convolution. */
int64_t four_step_length(const struct request *request);

/* The nearly square matrix of decomposition_matrix, dealt out in blocks of rows or of columns. */
struct matrix four_step_square(const struct spec *spec, int64_t length);

/* The same for a matrix of n0 x n1 in C order. */
struct matrix four_step_matrix(const struct spec *spec, int64_t n0, int64_t n1);

/* Starts with the FFT along matrix->axis[first]. With a `first` of 1, the input is where the other
 * direction leaves its output, as in transposed order. A convolution has four factors: two there
 * and two back. If `given` is NULL, the formula is that of the request's axis. */
void four_step(const struct request *request, const struct formula *given,
               const struct matrix *matrix, int first, struct factorization *factorization);

#endif
