/* Random input, and checks that take in every element of a result without a second FFT. This is
 * OpenCL C, CUDA C++ and plain C at once, and follows sweep.h.
 *
 * If c - n is even, the chirp w(k) = exp(i pi (k^2 + ck) / n) has the transform
 *     W(j) = sqrt(n) exp(i pi (n - (c - 2j)^2) / 4n),
 * and so the sum of w(k) X(k) over the output equals the sum of W(j) x(j) over the input. With more
 * axes the weights multiply, and each member of a batch has a factor of its own. All weights have
 * one size, so the two sums differ, relative to a typical sum, by about the relative L2 error of X.
 *
 * Half spectra and DCTs are parts of complex transforms with a symmetry. There an element also
 * brings the term of its mirror image. */
#if defined __OPENCL_VERSION__
#define FUNCTION static
#define GLOBAL __global
#elif defined __CUDACC__
#define FUNCTION static __device__
#define GLOBAL
#else
#define FUNCTION static
#define GLOBAL
#endif

struct value {
    double re, im;
};

FUNCTION struct value value_of(double re, double im)
{
    const struct value z = {re, im};
    return z;
}

FUNCTION struct value plus(struct value a, struct value b)
{
    return value_of(a.re + b.re, a.im + b.im);
}

FUNCTION struct value minus(struct value a, struct value b)
{
    return value_of(a.re - b.re, a.im - b.im);
}

FUNCTION double square_of(struct value z)
{
    return z.re * z.re + z.im * z.im;
}

/* ---- Elements ---- */

/* Returns the place in the array of the element with this number. */
FUNCTION int64_t locate(const struct sweep *sweep, int64_t number, int64_t index[SWEEP_AXES])
{
    int64_t place = 0;
    for (int axis = 0; axis < SWEEP_AXES; axis++)
        index[axis] = 0;
    for (int i = 0; i < sweep->box_ndim; i++) {
        /* This is faster than a division of integers. */
        const int64_t outer = (int64_t)(((double)number + 0.5) / (double)sweep->box[i].count);
        const int64_t along = number - outer * sweep->box[i].count;
        index[sweep->box[i].axis] += sweep->box[i].start + along * sweep->box[i].step;
        place += along * sweep->box[i].stride;
        number = outer;
    }
    return place;
}

FUNCTION double load_real(const struct sweep *sweep, GLOBAL const void *data, int64_t place)
{
    return sweep->single ? ((GLOBAL const float *)data)[place]
                         : ((GLOBAL const double *)data)[place];
}

FUNCTION struct value load(const struct sweep *sweep, GLOBAL const void *data, int64_t place)
{
    if (sweep->real) return value_of(load_real(sweep, data, place), 0);
    return value_of(load_real(sweep, data, 2 * place), load_real(sweep, data, 2 * place + 1));
}

FUNCTION void store_real(const struct sweep *sweep, GLOBAL void *data, int64_t place, double x)
{
    if (sweep->single)
        ((GLOBAL float *)data)[place] = (float)x;
    else
        ((GLOBAL double *)data)[place] = x;
}

FUNCTION void store(const struct sweep *sweep, GLOBAL void *data, int64_t place, struct value z)
{
    store_real(sweep, data, sweep->real ? place : 2 * place, z.re);
    if (!sweep->real) store_real(sweep, data, 2 * place + 1, z.im);
}

/* From -1/2 to 1/2. */
FUNCTION double lot(int64_t key)
{
    uint64_t x = (uint64_t)key;
    for (int i = 0; i < 3; i++)
        x = (x ^ x >> 29 ^ 1) * 0x9e3779b97f4a7c15UL;
    return (double)((x ^ x >> 32) >> 11) * 0x1p-53 - 0.5;
}

/* It depends only on the global index, so that no copy of the input is needed to check against. */
FUNCTION struct value input_at(const struct sweep *sweep, const int64_t index[SWEEP_AXES])
{
    int64_t flat = index[SWEEP_BATCH];
    for (int axis = 0; axis < sweep->ndim; axis++)
        flat = flat * sweep->n[axis] + index[axis];
    return value_of(lot(2 * flat), sweep->real ? 0 : lot(2 * flat + 1));
}

/* ---- Weights, without the factors sqrt(n) ---- */

FUNCTION double nearest(double x)
{
    return x + 0x1.8p52 - 0x1.8p52;
}

/* ab / m less the nearest integer, for integers: exact up to the last division. */
FUNCTION double fraction(double a, double b, double m)
{
    const double product = a * b, rest = fma(a, b, -product);
    return (fma(-nearest(product / m), m, product) + rest) / m;
}

/* The angle of one axis's weight, in turns. */
FUNCTION double turns_of(const struct sweep *sweep, int axis, int64_t index)
{
    const double i = (double)index, n = (double)sweep->period[axis], c = (double)sweep->chirp[axis];
    return sweep->output ? fraction(i, i + c, 2 * n)
                         : 0.125 - fraction(c - 2 * i, c - 2 * i, 8 * n);
}

/* z exp(2 pi i turns), by Taylor's series around the nearest quarter turn. PoCL's own sine would
 * take ten times as long as the transform. */
FUNCTION struct value rotate_by(struct value z, double turns)
{
    const double quarters = nearest(4 * turns), x = 2 * M_PI * (turns - quarters / 4);
    double cosine = 1, sine = 1;
#if defined __OPENCL_VERSION__ || defined __CUDACC__
#pragma unroll
#endif
    for (int k = 16; k > 0; k -= 2) {
        cosine = 1 - x * x * (1.0 / (k * (k - 1))) * cosine;
        sine = 1 - x * x * (1.0 / (k * (k + 1))) * sine;
    }
    z = value_of(z.re * cosine - z.im * x * sine, z.im * cosine + z.re * x * sine);
    if ((int)quarters & 1) z = value_of(-z.im, z.re);
    return (int)quarters & 2 ? value_of(-z.re, -z.im) : z;
}

/* z times the weight at `index`, or with a `sign` of -1 at its mirror image. */
FUNCTION struct value fourier_term(const struct sweep *sweep, const int64_t index[SWEEP_AXES],
                                   int64_t sign, struct value z)
{
    double turns = 0;
    for (int axis = 0; axis < sweep->ndim; axis++) {
        turns += turns_of(sweep, axis, sign * index[axis]);
        turns -= nearest(turns);
    }
    return rotate_by(z, turns);
}

/* Type 1 is even around 0 on both sides. Type 2 has an input that is even around -1/2, whose
 * Fourier transform is the DCT times exp(i pi k / period). */
FUNCTION struct value cosine_term(const struct sweep *sweep, const int64_t index[SWEEP_AXES],
                                  struct value z)
{
    const int staggered = sweep->transform == SWEEP_DCT2;
    for (int axis = 0; axis < sweep->ndim; axis++) {
        const int64_t i = index[axis], image = staggered && !sweep->output ? -1 - i : -i;
        const double shift =
            staggered && sweep->output ? (double)i / (double)(2 * sweep->period[axis]) : 0;
        const struct value own = rotate_by(z, turns_of(sweep, axis, i) + shift);
        if (i == image || i == image + sweep->period[axis])
            z = own;
        else
            z = plus(own, rotate_by(z, turns_of(sweep, axis, image) - shift));
    }
    return z;
}

FUNCTION struct value term_of(const struct sweep *sweep, const int64_t index[SWEEP_AXES],
                              struct value z)
{
    const int64_t last = sweep->ndim - 1;
    struct value term = sweep->transform >= SWEEP_DCT1 ? cosine_term(sweep, index, z)
                                                       : fourier_term(sweep, index, 1, z);
    if (sweep->transform == SWEEP_R2C && sweep->output && index[last] != 0 &&
        2 * index[last] != sweep->n[last])
        term = plus(term, fourier_term(sweep, index, -1, value_of(z.re, -z.im)));
    return index[SWEEP_BATCH] ? rotate_by(term, lot(-index[SWEEP_BATCH])) : term;
}

/* ---- The sweep ---- */

/* Each group takes a stretch of the elements, and its items take turns. Returns this item's part of
 * the sums, made with Kahan's compensation. */
FUNCTION struct sums sweep_part(const struct sweep *sweep, GLOBAL void *data, int64_t group,
                                int64_t groups, int64_t item, int64_t items)
{
    const int64_t stretch = sweep->elements / groups + 1, first = group * stretch;
    const int64_t end = first + stretch < sweep->elements ? first + stretch : sweep->elements;
    struct value sum = {0, 0}, lost = {0, 0};
    double squares = 0;
    for (int64_t number = first + item; number < end; number += items) {
        int64_t index[SWEEP_AXES];
        const int64_t place = locate(sweep, number, index);
        if (sweep->task == SWEEP_FILL) {
            store(sweep, data, place, input_at(sweep, index));
        } else if (sweep->task == SWEEP_MATCH) {
            const struct value x = input_at(sweep, index), z = load(sweep, data, place);
            sum.re += square_of(minus(value_of(z.re / sweep->scale, z.im / sweep->scale), x));
            squares += square_of(x);
        } else {
            const struct value term = term_of(sweep, index, load(sweep, data, place));
            const struct value mended = minus(term, lost), next = plus(sum, mended);
            lost = minus(minus(next, sum), mended);
            sum = next;
            squares += square_of(term);
        }
    }
    const struct sums sums = {sum.re, sum.im, squares};
    return sums;
}

#ifdef __OPENCL_VERSION__
__kernel void sweep_array(struct sweep sweep, __global void *data, __global struct sums *parts)
{
    parts[get_global_id(0)] = sweep_part(&sweep, data, get_group_id(0), get_num_groups(0),
                                         get_local_id(0), get_local_size(0));
}
#endif
