/* Every transform along one axis is a complex DFT with riders: pad the inputs with zeros, weigh and
 * turn them, transform, turn and weigh again, and keep the first outputs, or their real parts. */
#ifndef WEFFT_PLAN_FORMULA_H
#define WEFFT_PLAN_FORMULA_H

#include "plan/builder.h"

struct formula {
    int64_t length; /* of the DFT */
    int64_t inputs, outputs;
    int sign;
    struct ride_along in, out; /* their positions are left to whoever applies the formula */
    enum format result;
};

struct formula formula_complex(int64_t n, int sign);
struct formula formula_real_to_complex(int64_t n, int sign);
struct formula formula_complex_to_real(int64_t n, int sign);

/* For one axis of a checked problem. */
struct formula formula_of_axis(const wefft_problem *problem, int axis, wefft_direction direction);

/* Whether it is a bare DFT that butterflies can do. */
bool formula_is_plain(const struct formula *formula);

/* Bluestein: 2 jk = j^2 + k^2 - (k - j)^2, so a DFT of any length is a convolution with a chirp,
 * between two multiplications by one. Adds those to the riders, and sets the length to that of the
 * convolution, which `ranks` will share. */
struct chirp formula_to_convolution(struct formula *formula, int ranks);

/* The rider that multiplies by the chirp's spectrum. */
struct ride_along formula_filter(const struct formula *formula);

/* The rider that makes the chirp out of ones. */
struct ride_along chirp_ride(const struct chirp *chirp);

/* RIDE_SPLIT or RIDE_JOIN, for `n` reals along `axis`. */
struct ride_along pairing_ride(enum ride ride, int axis, int64_t n, int sign);

#endif
