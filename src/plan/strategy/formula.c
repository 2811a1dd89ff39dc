#include "plan/strategy/formula.h"

#include "base/integer.h"
#include "problem/factor.h"
#include "tuning/radices.h"

/* Phases count quarters of the DFT's own roots, which is fine enough for half-sample shifts. */
enum { QUARTERS = 4 };
enum { FIRST, INNER, EDGE, BEYOND };

static void set_order(struct axis_op *op, int64_t order, int sign)
{
    struct op_data *data = &op->data;
    data->sign = sign;
    data->order = order;
    data->order_bits = bit_length(order - 1);
    data->reciprocal = (int64_t)(UINT64_MAX / (uint64_t)order);
}

/* Returns `count`. */
static int64_t guard(struct axis_op *op, int64_t count, int64_t length)
{
    op->data.limit = count;
    if (count < length) op->ops |= OP_GUARD;
    return count;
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
static void weigh(struct axis_op *op, int64_t edge, int re, int im)
{
    op->ops |= OP_WEIGHT;
    op->data.edge = edge;
    for (int zone = FIRST; zone <= BEYOND; zone++) {
        op->data.weight[zone][0] = re;
        op->data.weight[zone][1] = im;
    }
}

/* The modes that are their own conjugates get the weight `own`, and the rest `others`. */
static void weigh_modes(struct axis_op *op, int64_t n, int own, int others)
{
    weigh(op, n / 2, others, 0);
    op->data.weight[FIRST][0] = own;
    op->data.weight[EDGE][0] = n % 2 == 0 ? own : others;
}

static void rotate_beyond_edge_by_i(struct axis_op *op)
{
    nest_int *weight = op->data.weight[BEYOND];
    weight[1] = weight[0];
    weight[0] = 0;
}

struct formula formula_complex(int64_t n, int sign)
{
    return dft(n, n, n, sign, FORMAT_COMPLEX);
}

/* On the way back, most modes also stand for their conjugates, and count twice. An adjoint has that
 * weight on the way there instead, and spec.c halves its way back. */
static struct formula real_to_complex(const struct axis *axis, int sign)
{
    struct formula formula = dft(axis->n, axis->n, axis->n / 2 + 1, sign, FORMAT_COMPLEX);
    if (axis->adjoint) weigh_modes(&formula.out, axis->n, 1, 2);
    return formula;
}

static struct formula complex_to_real(const struct axis *axis, int sign)
{
    struct formula formula = dft(axis->n, axis->n / 2 + 1, axis->n, sign, FORMAT_REAL);
    weigh_modes(&formula.in, axis->n, axis->adjoint ? 2 : 1, 2);
    return formula;
}

/* Gives the op the weights by which an adjoint's modes differ from the plain ones. */
static void weigh_adjoint(struct axis_op *op, const struct axis *axis, bool forward)
{
    weigh_modes(op, axis->n, axis->adjoint && !forward ? 2 : 1, axis->adjoint && forward ? 2 : 1);
}

struct formula formula_of_hermitian(const struct axis *axis, const struct task *task)
{
    const bool forward = task->direction == WEFFT_FORWARD;
    struct formula formula = formula_complex(axis->n, task->sign);
    if (axis->adjoint) weigh_adjoint(forward ? &formula.out : &formula.in, axis, forward);
    return formula;
}

/* y[k] = 2 sum x[j] cos or sin(2 pi (j + a)(k + b) / M). The product is jk + bj + ak + ab. A sine
 * is the real part of i times the forward root. An input on an axis of symmetry counts once.
 * The matrix of the inverse kind is the transpose, but for those weights. So an adjoint has the
 * weights of that kind on its outputs, and none on its inputs. */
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

static void shift(struct axis_op *op, int linear, int constant)
{
    op->data.linear = linear;
    op->data.constant_term = constant;
    if (linear != 0) op->ops |= OP_PHASE;
}

static void weigh_ends(struct axis_op *op, const struct symmetry *kind, int64_t n, bool times_i)
{
    weigh(op, n - 1, 2 * !times_i, 2 * times_i);
    if (kind->first_once || (kind->last_once && n == 1)) op->data.weight[FIRST][times_i] = 1;
    if (kind->last_once) op->data.weight[EDGE][times_i] = 1;
}

static void weigh_symmetric(struct formula *formula, const struct symmetry *kind, int64_t n,
                            bool adjoint)
{
    const struct symmetry *inverse = &symmetries[kind->inverse];
    const bool on_outputs = adjoint && (inverse->first_once || inverse->last_once);
    const int uniform = on_outputs ? 1 : 2;
    if (on_outputs) weigh_ends(&formula->out, inverse, n, false);
    if (adjoint)
        weigh(&formula->in, n - 1, uniform * !kind->sine, uniform * kind->sine);
    else
        weigh_ends(&formula->in, kind, n, kind->sine);
}

static struct formula symmetric(const struct symmetry *kind, int64_t n, bool adjoint)
{
    struct formula formula = dft(2 * (n + kind->extra), n, n, WEFFT_FORWARD, FORMAT_REAL);
    weigh_symmetric(&formula, kind, n, adjoint);
    shift(&formula.in, 2 * kind->out_shift, 0);
    shift(&formula.out, 2 * kind->in_shift, kind->in_shift * kind->out_shift);
    return formula;
}

/* Neighbours then look up neighbouring roots. A chirp still needs an order of at least 2n. */
static void reduce_phase(struct axis_op *op)
{
    struct op_data *data = &op->data;
    const int64_t common =
        common_divisor(common_divisor(QUARTERS, data->linear), data->constant_term);
    data->linear /= common;
    data->constant_term /= common;
    set_order(op, data->order / common, (int)data->sign);
}

/* The same in a DFT of n, for an axis that one rank has whole. If the indices with the half-sample
 * shift are taken in Makhoul's order, m for j, then 2j + 1 is 4m + 1 or 4n less that. The latter
 * changes at most the sign. With b on the other side, the angle is 2 pi (4m + 1)(2k + 2b) / 8n. */
static struct formula permuted(const struct symmetry *kind, int64_t n, bool adjoint)
{
    enum { EIGHTHS = 8 };
    struct formula formula = dft(n, n, n, WEFFT_FORWARD, FORMAT_REAL);
    const bool inputs = kind->in_shift == 1;
    struct axis_op *moved = inputs ? &formula.in : &formula.out,
                   *other = inputs ? &formula.out : &formula.in;
    const int other_shift = inputs ? kind->out_shift : kind->in_shift;
    weigh_symmetric(&formula, kind, n, adjoint);
    if (inputs) formula.in.data.edge = (n - 1) / 2;
    if (kind->sine != (other_shift == 1)) {
        if (!inputs) weigh(moved, (n - 1) / 2, 1, 0);
        for (int part = 0; part < 2; part++)
            moved->data.weight[BEYOND][part] *= -1;
    }
    set_order(moved, EIGHTHS * n, WEFFT_FORWARD);
    set_order(other, EIGHTHS * n, WEFFT_FORWARD);
    shift(moved, 4 * other_shift, 0);
    shift(other, 2, other_shift);
    reduce_phase(moved);
    reduce_phase(other);
    moved->ops |= OP_PERMUTE;
    moved->data.end = n;
    moved->closes = -1;
    return formula;
}

/* In half-complex order, place n - k holds the imaginary part of mode k. That is the real part of i
 * times mode n - k. */
static struct formula real_to_real(wefft_r2r_kind kind, int64_t n, bool whole, bool adjoint)
{
    const struct symmetry *symmetry = &symmetries[kind];
    if (kind >= WEFFT_DCT1)
        return (whole && symmetry->extra == 0 ? permuted : symmetric)(symmetry, n, adjoint);
    struct formula formula = dft(n, n, n, WEFFT_FORWARD, FORMAT_REAL);
    struct axis_op *modes = kind == WEFFT_HC2R ? &formula.in : &formula.out;
    if (kind == WEFFT_DHT) {
        weigh(modes, n / 2, 1, 1);
        return formula;
    }
    weigh_modes(modes, n, 1, (kind == WEFFT_HC2R) != adjoint ? 2 : 1);
    rotate_beyond_edge_by_i(modes);
    return formula;
}

/* ---- Pruning ---- */

/* Of an even number of modes, the one in the middle has no partner of the other sign. It keeps its
 * place, but is stored as 0, and not loaded. Returns the count up to the last mode that is kept. */
static int64_t keep_modes(struct axis_op *op, const struct axis *axis, bool stores)
{
    const int64_t negative = axis->transform == TRANSFORM_COMPLEX ? (axis->modes - 1) / 2 : 0;
    const bool zero = stores && axis->modes % 2 == 0;
    op->ops |= OP_GUARD | (zero ? OP_ZERO : 0) | (negative > 0 ? OP_RESUME : 0);
    op->data.limit = (axis->modes + 1) / 2;
    op->data.resume = axis->n - negative;
    op->data.end = axis->n;
    op->closes = negative > 0 ? axis->n - axis->modes : 0;
    return negative > 0 ? axis->n : op->data.limit + zero;
}

static struct formula unpruned(const struct axis *axis, const struct task *task, bool whole)
{
    const bool forward = task->direction == WEFFT_FORWARD;
    if (axis->transform == TRANSFORM_R2R)
        return real_to_real(forward ? axis->r2r : symmetries[axis->r2r].inverse, axis->n, whole,
                            axis->adjoint);
    if (axis->transform == TRANSFORM_REAL)
        return (forward ? real_to_complex : complex_to_real)(axis, task->sign);
    return formula_complex(axis->n, task->sign);
}

static void keep_points(struct formula *formula, const struct task *task, int64_t points)
{
    if (task->direction == WEFFT_FORWARD)
        formula->inputs = guard(&formula->in, points, formula->length);
    else
        formula->outputs = guard(&formula->out, points, formula->length);
}

static struct formula pruned(const struct axis *axis, const struct task *task, bool whole)
{
    const bool forward = task->direction == WEFFT_FORWARD;
    struct formula formula = unpruned(axis, task, whole);
    struct axis_op *op = forward ? &formula.out : &formula.in;
    keep_points(&formula, task, axis->length[WEFFT_INPUT]);
    if (axis->modes < axis->n)
        *(forward ? &formula.outputs : &formula.inputs) =
            axis->transform == TRANSFORM_R2R ? guard(op, axis->modes, formula.length)
                                             : keep_modes(op, axis, forward);
    return formula;
}

struct formula formula_of_axis(const struct axis *axis, const struct task *task)
{
    return pruned(axis, task, false);
}

struct formula formula_of_whole_axis(const struct axis *axis, const struct task *task)
{
    struct formula formula = pruned(axis, task, true);
    if (formula.in.ops & OP_PERMUTE) formula.inputs = axis->n;
    if (formula.out.ops & OP_PERMUTE) formula.outputs = axis->n;
    return formula;
}

struct formula formula_of_half_length(const struct axis *axis, const struct task *task)
{
    struct formula formula = formula_complex(axis->n / 2, task->sign);
    keep_points(&formula, task, axis->length[WEFFT_INPUT] / 2);
    return formula;
}

struct axis_op formula_split_or_join(const struct axis *axis, const struct task *task)
{
    const bool forward = task->direction == WEFFT_FORWARD;
    struct axis_op pairing = {.data.linear = 1};
    weigh_adjoint(&pairing, axis, forward);
    pairing.ops = forward ? OP_SPLIT : OP_JOIN; /* which have weights without OP_WEIGHT */
    set_order(&pairing, axis->n, task->sign);
    if (axis->modes < axis->n) keep_modes(&pairing, axis, forward);
    return pairing;
}

struct axis_op formula_keep_one(int64_t position)
{
    return (struct axis_op){.ops = OP_GUARD | OP_RESUME,
                            .data = {.resume = position, .end = position + 1},
                            .closes = position};
}

struct axis_op formula_rotation(int64_t rate, int64_t order, int sign)
{
    struct axis_op op = {.ops = rate ? OP_PHASE : 0, .data = {.linear = rate}};
    set_order(&op, order, sign);
    return op;
}

/* ---- Convolutions ---- */

bool formula_is_plain(const struct formula *formula)
{
    return !formula->in.ops && !formula->out.ops && radices_suffice(formula->length);
}

struct chirp formula_to_convolution(struct formula *formula, int ranks)
{
    const struct chirp chirp = {formula->length, formula->inputs, formula->outputs,
                                factor_fast_length(formula->inputs + formula->outputs - 1, ranks),
                                ranks > 1};
    formula->in.data.square = formula->in.data.order / (2 * chirp.length);
    formula->out.data.square = formula->out.data.order / (2 * chirp.length);
    formula->length = chirp.padded;
    formula->in.ops |= OP_GUARD | OP_PHASE | OP_CHIRP;
    formula->out.ops |= OP_GUARD | OP_PHASE | OP_CHIRP;
    return chirp;
}

struct axis_op formula_filter(const struct formula *formula)
{
    return (struct axis_op){.ops = OP_TABLE, .data = {.sign = formula->sign}};
}

/* The table serves the forward sign. Negative lags wrap round to the end. */
struct axis_op chirp_op(const struct chirp *chirp)
{
    struct axis_op op = {
        .ops = OP_PHASE | OP_CHIRP,
        .data = {.square = QUARTERS / 2, .edge = chirp->outputs - 1, .period = chirp->padded}};
    set_order(&op, QUARTERS * chirp->length, WEFFT_BACKWARD);
    return op;
}
