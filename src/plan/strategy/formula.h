/* Every transform along one axis is a complex DFT with ops: pad the inputs with zeros, weigh and
 * rotate them, transform, rotate and weigh again, and keep the first outputs, or their real parts.
 */
#ifndef WEFFT_PLAN_STRATEGY_FORMULA_H
#define WEFFT_PLAN_STRATEGY_FORMULA_H

#include "plan/pass/chain.h"

struct formula {
    int64_t length; /* of the DFT */
    int64_t inputs, outputs;
    int sign;
    struct axis_op in, out; /* their positions are left to whoever applies the formula */
    enum format result;
};

struct formula formula_complex(int64_t n, int sign);
struct formula formula_real_to_complex(int64_t n, int sign);
struct formula formula_complex_to_real(int64_t n, int sign);

/* The axis must have a transform. */
struct formula formula_of_axis(const struct axis *axis, const struct task *task);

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

/* OP_SPLIT or OP_JOIN, for `n` reals along `axis`. */
struct axis_op pairing_op(enum op op, int axis, int64_t n, int sign);

#endif
