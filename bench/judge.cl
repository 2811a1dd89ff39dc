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
#elif defined __CUDACC_RTC__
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

FUNCTION struct value times(struct value a, struct value b)
{
    return value_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

FUNCTION double square_of(struct value z)
{
    return z.re * z.re + z.im * z.im;
}

/* ---- Elements ---- */

/* Returns the place in the array of the element with this number. Its index is that in the whole
 * grid or spectrum, where kept modes lie at both ends of an axis. */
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
    for (int axis = 0; axis < sweep->ndim; axis++)
        if (sweep->output && 2 * index[axis] > sweep->stored[axis])
            index[axis] += sweep->n[axis] - sweep->stored[axis];
    return place;
}

/* The size of a mode's wavenumber. */
FUNCTION int64_t folded(const struct sweep *sweep, int axis, int64_t index)
{
    return 2 * index > sweep->n[axis] ? sweep->n[axis] - index : index;
}

FUNCTION int is_kept(const struct sweep *sweep, const int64_t index[SWEEP_AXES])
{
    for (int axis = 0; axis < sweep->ndim; axis++) {
        const int64_t reach = sweep->output ? 2 * folded(sweep, axis, index[axis]) : index[axis];
        if (sweep->kept[axis] < sweep->n[axis] && reach >= sweep->kept[axis]) return 0;
    }
    return 1;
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

/* What a task fills in. It depends only on the global index, so that no copy of the input is needed
 * to check against. A half spectrum is that of reals: mirror images are conjugate. */
FUNCTION struct value random_at(const struct sweep *sweep, const int64_t index[SWEEP_AXES],
                                int64_t task)
{
    int64_t own = (SWEEP_WIPE + 1) * index[SWEEP_BATCH] + task, image = own;
    for (int axis = 0; axis < sweep->ndim; axis++) {
        own = own * sweep->n[axis] + index[axis];
        image = image * sweep->n[axis] + (index[axis] ? sweep->n[axis] - index[axis] : 0);
    }
    const struct value z = value_of(lot(2 * own), sweep->real ? 0 : lot(2 * own + 1));
    if (sweep->transform != SWEEP_R2C || !sweep->output) return z;
    return plus(z, value_of(lot(2 * image), -lot(2 * image + 1)));
}

/* ---- Weights, without the factors sqrt(n) ---- */

FUNCTION double nearest(double x)
{
    return x + 0x1.8p52 - 0x1.8p52;
}

/* ab / m less the nearest integer: exact up to the last division. Both products may wrap around,
 * but their difference is small. */
FUNCTION double fraction(int64_t a, int64_t b, int64_t m)
{
    const int64_t whole = (int64_t)nearest((double)a * (double)b / (double)m);
    return (double)(int64_t)((uint64_t)a * (uint64_t)b - (uint64_t)whole * (uint64_t)m) / (double)m;
}

/* The angle of one axis's weight, in turns. */
FUNCTION double turns_of(const struct sweep *sweep, int axis, int64_t i)
{
    const int64_t n = sweep->period[axis], c = sweep->chirp[axis];
    return sweep->output ? fraction(i, i + c, 2 * n)
                         : 0.125 - fraction(c - 2 * i, c - 2 * i, 8 * n);
}

/* z exp(2 pi i turns), by Taylor's series around the nearest quarter turn. PoCL's own sine would
 * take ten times as long as the transform. */
FUNCTION struct value rotate_by(struct value z, double turns)
{
    const double quarters = nearest(4 * turns), x = 6.283185307179586 * (turns - quarters / 4);
    double cosine = 1, sine = 1;
#if defined __OPENCL_VERSION__ || defined __CUDACC_RTC__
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

/* A DCT has the waves exp(-2 pi i (j + a)(k + b) / period), where a is 1/2 for a staggered input, b
 * is 1/2 for a staggered output, and they are 0 otherwise. It becomes a Fourier transform if input
 * j is turned by -jb / period, and output k by a(k + b) / period. */
FUNCTION double cosine_turns(const struct sweep *sweep, int axis, int64_t i)
{
    const int64_t twice_a = sweep->staggered[0], twice_b = sweep->staggered[1];
    const int64_t quarters = sweep->output ? twice_a * (2 * i + twice_b) : -2 * i * twice_b;
    return turns_of(sweep, axis, i) + (double)quarters / (double)(4 * sweep->period[axis]);
}

FUNCTION struct value cosine_term(const struct sweep *sweep, const int64_t index[SWEEP_AXES],
                                  struct value z)
{
    for (int axis = 0; axis < sweep->ndim; axis++) {
        const int64_t i = index[axis], image = -i - sweep->staggered[sweep->output];
        const struct value own = rotate_by(z, cosine_turns(sweep, axis, i));
        if (i == image || i == image + sweep->period[axis])
            z = own;
        else
            z = plus(own, rotate_by(z, cosine_turns(sweep, axis, image)));
    }
    return z;
}

FUNCTION struct value term_of(const struct sweep *sweep, const int64_t index[SWEEP_AXES],
                              struct value z)
{
    const int64_t last = sweep->ndim - 1;
    struct value term = sweep->transform == SWEEP_DCT ? cosine_term(sweep, index, z)
                                                      : fourier_term(sweep, index, 1, z);
    if (sweep->transform == SWEEP_R2C && sweep->output && index[last] != 0 &&
        2 * index[last] != sweep->n[last])
        term = plus(term, fourier_term(sweep, index, -1, value_of(z.re, -z.im)));
    return index[SWEEP_BATCH] ? rotate_by(term, lot(-index[SWEEP_BATCH])) : term;
}

/* ---- Between the transforms of a reference ---- */

FUNCTION struct value factor_at(const struct sweep *sweep, const int64_t index[SWEEP_AXES])
{
    double square = 0;
    if (sweep->task == SWEEP_TRUNCATE) return value_of(1, 0);
    if (sweep->task == SWEEP_CONVOLVE) return random_at(sweep, index, SWEEP_TABLE);
    for (int axis = 0; axis < sweep->ndim; axis++)
        square += square_of(value_of((double)folded(sweep, axis, index[axis]), 0));
    return value_of(square > 0 ? -1 / square : 0, 0);
}

/* The batch holds two vector fields, and their product replaces the first. */
FUNCTION void cross_at(const struct sweep *sweep, GLOBAL void *data, int64_t place)
{
    const int64_t apart = sweep->box[sweep->box_ndim - 1].stride;
    double in[6];
    for (int f = 0; f < 6; f++)
        in[f] = load_real(sweep, data, place + f * apart);
    for (int f = 0; f < 3; f++)
        store_real(sweep, data, place + f * apart,
                   in[(f + 1) % 3] * in[3 + (f + 2) % 3] - in[(f + 2) % 3] * in[3 + (f + 1) % 3]);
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
        if (!is_kept(sweep, index)) {
            if (sweep->task != SWEEP_WEIGH) store(sweep, data, place, value_of(0, 0));
        } else if (sweep->task <= SWEEP_WIPE) {
            store(sweep, data, place, random_at(sweep, index, sweep->task));
        } else if (sweep->task == SWEEP_MATCH) {
            const struct value z = load(sweep, data, place);
            struct value x = random_at(sweep, index, SWEEP_FILL);
            if (sweep->transform == SWEEP_TWIDDLE)
                x = rotate_by(x, -fraction(index[0], index[1], sweep->n[0] * sweep->n[1]));
            sum.re += square_of(minus(value_of(z.re / sweep->scale, z.im / sweep->scale), x));
            squares += square_of(x);
        } else if (sweep->task == SWEEP_CROSS) {
            if (index[SWEEP_BATCH] == 0) cross_at(sweep, data, place);
        } else if (sweep->task != SWEEP_WEIGH) {
            store(sweep, data, place, times(load(sweep, data, place), factor_at(sweep, index)));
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

#if defined __OPENCL_VERSION__
__kernel void sweep_array(struct sweep sweep, int64_t groups, __global void *data,
                          __global struct sums *parts)
{
    parts[get_global_id(0)] =
        sweep_part(&sweep, data, get_group_id(0), groups, get_local_id(0), get_local_size(0));
}
#elif defined __CUDACC_RTC__
extern "C" __global__ void sweep_array(struct sweep sweep, int64_t groups, void *data,
                                       struct sums *parts)
{
    parts[blockIdx.x * blockDim.x + threadIdx.x] =
        sweep_part(&sweep, data, blockIdx.x, groups, threadIdx.x, blockDim.x);
}
#endif
