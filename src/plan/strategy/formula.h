/* Every transform along one axis is a complex DFT with ops: pad the inputs with zeros, weigh and
 * rotate them, transform, rotate and weigh again, and keep some outputs or their real parts. */
#ifndef WEFFT_PLAN_STRATEGY_FORMULA_H
#define WEFFT_PLAN_STRATEGY_FORMULA_H

#include "plan/pass/chain.h"

struct formula {
    int64_t length;          /* of the DFT */
    int64_t inputs, outputs; /* up to the last that counts */
    int sign;
    struct axis_op in, out; /* their positions are left to whoever applies the formula */
    enum format result;
};

struct formula formula_complex(int64_t n, int sign);

/* The axis must have a transform. */
struct formula formula_of_axis(const struct axis *axis, const struct task *task);

/* The same, but the ops may permute the axis, which halves the length of most DCTs and DSTs. */
struct formula formula_of_whole_axis(const struct axis *axis, const struct task *task);

/* For a real axis, where the caller makes use of the symmetry itself: a DFT of the whole length. */
struct formula formula_of_hermitian(const struct axis *axis, const struct task *task);

/* For a real axis of even length, and an even number of points: the transform of its pairs, and the
 * OP_SPLIT that follows it or the OP_JOIN that comes first. */
struct formula formula_of_half_length(const struct axis *axis, const struct task *task);
struct axis_op formula_split_or_join(const struct axis *axis, const struct task *task);

/* The store op that keeps only this position, as the first. */
struct axis_op formula_keep_one(int64_t position);

/* The op that multiplies position p by exp(sign 2 pi i rate p / order), for rate p < order. */
struct axis_op formula_rotation(int64_t rate, int64_t order, int sign);

/* Whether it is a bare DFT that butterflies can do. */
bool formula_is_plain(const struct formula *formula);

/* Bluestein: 2 jk = j^2 + k^2 - (k - j)^2, so a DFT of any length is a convolution with a chirp,
 * between two multiplications by one. Adds those to the ops, and sets the length to that of the
 * convolution, which `ranks` will share. */
struct chirp formula_to_convolution(struct formula *formula, int ranks);

/* The op that multiplies by the chirp's spectrum. */
struct axis_op formula_filter(const struct formula *formula);

/* The op that makes the chirp out of ones. */
struct axis_op chirp_op(const struct chirp *chirp);

#endif
