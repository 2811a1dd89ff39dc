#include "plan/formula.h"

#include "base/integer.h"
#include "plan/factor.h"

/* Phases count quarters of the DFT's own roots, which is fine enough for half-sample shifts. */
enum { QUARTERS = 4 };
enum { FIRST, INNER, EDGE, BEYOND };

static void set_order(struct ride_along *ride, int64_t order, int sign)
{
    struct rider *rider = &ride->rider;
    rider->sign = sign;
    rider->order = order;
    rider->order_bits = bit_length(order - 1);
    rider->reciprocal = (int64_t)(UINT64_MAX / (uint64_t)order);
}

static void guard(struct ride_along *ride, int64_t count, int64_t length)
{
    ride->rider.limit = count;
    if (count < length) ride->rides |= RIDE_GUARD;
}

static struct formula dft(int64_t length, int64_t inputs, int64_t outputs, int sign,
                          enum format result)
{
    struct formula formula = {
        .length = length, .inputs = inputs, .outputs = outputs, .sign = sign, .result = result};
    guard(&formula.in, inputs, length);
    guard(&formula.out, outputs, length);
    set_order(&formula.in, QUARTERS * length, sign);
    set_order(&formula.out, QUARTERS * length, sign);
    return formula;
}

/* Gives all positions the weight re + i im. */
static void weigh(struct ride_along *ride, int64_t edge, int re, int im)
{
    ride->rides |= RIDE_WEIGHT;
    ride->rider.edge = edge;
    for (int zone = FIRST; zone <= BEYOND; zone++) {
        ride->rider.weight[zone][0] = re;
        ride->rider.weight[zone][1] = im;
    }
}

/* Each mode also stands for its conjugate, except those that are their own. */
static void weigh_half_spectrum(struct ride_along *ride, int64_t n)
{
    weigh(ride, n / 2, 2, 0);
    ride->rider.weight[FIRST][0] = 1;
    ride->rider.weight[EDGE][0] = n % 2 == 0 ? 1 : 2;
}

static void turn_beyond_edge_by_i(struct ride_along *ride)
{
    nest_int *weight = ride->rider.weight[BEYOND];
    weight[1] = weight[0];
    weight[0] = 0;
}

struct formula formula_complex(int64_t n, int sign)
{
    return dft(n, n, n, sign, FORMAT_COMPLEX);
}

struct formula formula_real_to_complex(int64_t n, int sign)
{
    return dft(n, n, n / 2 + 1, sign, FORMAT_COMPLEX);
}

struct formula formula_complex_to_real(int64_t n, int sign)
{
    struct formula formula = dft(n, n / 2 + 1, n, sign, FORMAT_REAL);
    weigh_half_spectrum(&formula.in, n);
    return formula;
}

/* y[k] = 2 sum x[j] cos or sin(2 pi (j + a)(k + b) / M). The product is jk + bj + ak + ab, and a
 * sine is the real part of i times the forward root. An input on an axis of symmetry counts once.
 */
static const struct symmetry {
    int in_shift, out_shift; /* 2a and 2b */
    int extra;               /* M is 2 (n + extra) */
    bool sine, first_once, last_once;
    wefft_r2r_kind inverse;
} symmetries[] = {
    [WEFFT_R2HC] = {.inverse = WEFFT_HC2R},
    [WEFFT_HC2R] = {.inverse = WEFFT_R2HC},
    [WEFFT_DHT] = {.inverse = WEFFT_DHT},
    [WEFFT_DCT1] = {0, 0, -1, false, true, true, WEFFT_DCT1},
    [WEFFT_DCT2] = {1, 0, 0, false, false, false, WEFFT_DCT3},
    [WEFFT_DCT3] = {0, 1, 0, false, true, false, WEFFT_DCT2},
    [WEFFT_DCT4] = {1, 1, 0, false, false, false, WEFFT_DCT4},
    [WEFFT_DST1] = {2, 2, 1, true, false, false, WEFFT_DST1},
    [WEFFT_DST2] = {1, 2, 0, true, false, false, WEFFT_DST3},
    [WEFFT_DST3] = {2, 1, 0, true, false, true, WEFFT_DST2},
    [WEFFT_DST4] = {1, 1, 0, true, false, false, WEFFT_DST4},
};

static void shift(struct ride_along *ride, int linear, int constant)
{
    ride->rider.linear = linear;
    ride->rider.constant_term = constant;
    if (linear != 0) ride->rides |= RIDE_PHASE;
}

static struct formula symmetric(const struct symmetry *kind, int64_t n)
{
    struct formula formula = dft(2 * (n + kind->extra), n, n, WEFFT_FORWARD, FORMAT_REAL);
    nest_int(*weight)[2] = formula.in.rider.weight;
    weigh(&formula.in, n - 1, 2 * !kind->sine, 2 * kind->sine);
    if (kind->first_once || (kind->last_once && n == 1)) weight[FIRST][kind->sine] = 1;
    if (kind->last_once) weight[EDGE][kind->sine] = 1;
    shift(&formula.in, 2 * kind->out_shift, 0);
    shift(&formula.out, 2 * kind->in_shift, kind->in_shift * kind->out_shift);
    return formula;
}

/* In half-complex order, place n - k holds the imaginary part of mode k. That is the real part of i
 * times mode n - k. */
static struct formula real_to_real(wefft_r2r_kind kind, int64_t n)
{
    if (kind >= WEFFT_DCT1) return symmetric(&symmetries[kind], n);
    struct formula formula = dft(n, n, n, WEFFT_FORWARD, FORMAT_REAL);
    if (kind == WEFFT_HC2R)
        weigh_half_spectrum(&formula.in, n);
    else
        weigh(&formula.out, n / 2, 1, kind == WEFFT_DHT);
    if (kind != WEFFT_DHT) turn_beyond_edge_by_i(kind == WEFFT_HC2R ? &formula.in : &formula.out);
    return formula;
}

struct formula formula_of_axis(const wefft_problem *problem, int axis, wefft_direction direction)
{
    const bool forward = direction == WEFFT_FORWARD;
    const int sign = problem->flip_sign ? -direction : direction;
    const int64_t n = problem->n[axis];
    const wefft_r2r_kind kind = problem->r2r[axis];
    if (problem->kind == WEFFT_R2R)
        return real_to_real(forward ? kind : symmetries[kind].inverse, n);
    if (problem->kind == WEFFT_C2C || axis < problem->ndim - 1) return formula_complex(n, sign);
    return (forward ? formula_real_to_complex : formula_complex_to_real)(n, sign);
}

bool formula_is_plain(const struct formula *formula)
{
    return !formula->in.rides && !formula->out.rides && factor_is_smooth(formula->length);
}

struct chirp formula_to_convolution(struct formula *formula, int ranks)
{
    const struct chirp chirp = {formula->length, formula->inputs, formula->outputs,
                                factor_fast_length(formula->inputs + formula->outputs - 1, ranks),
                                ranks > 1};
    formula->length = chirp.padded;
    formula->in.rides |= RIDE_GUARD | RIDE_PHASE | RIDE_CHIRP;
    formula->out.rides |= RIDE_GUARD | RIDE_PHASE | RIDE_CHIRP;
    return chirp;
}

struct ride_along formula_filter(const struct formula *formula)
{
    return (struct ride_along){.rides = RIDE_TABLE, .rider = {.sign = formula->sign}};
}

/* The table serves the forward sign. Negative lags wrap round to the end. */
struct ride_along chirp_ride(const struct chirp *chirp)
{
    struct ride_along ride = {.rides = RIDE_PHASE | RIDE_CHIRP,
                              .rider = {.edge = chirp->outputs - 1, .period = chirp->padded}};
    set_order(&ride, QUARTERS * chirp->length, WEFFT_BACKWARD);
    return ride;
}

struct ride_along pairing_ride(enum ride ride, int axis, int64_t n, int sign)
{
    struct ride_along pairing = {.rides = ride, .rider = {.edge = n / 2, .linear = 1}};
    set_order(&pairing, n, sign);
    pairing.position.weight[axis] = 1;
    return pairing;
}
