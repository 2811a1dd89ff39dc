/* Random input, and a check that takes in every element of a result without a second FFT.
 *
 * If c - n is even, the chirp w(k) = exp(i pi (k^2 + ck) / n) has the transform
 *     W(j) = sqrt(n) exp(i pi (n - (c - 2j)^2) / 4n),
 * and so the sum of w(k) X(k) over the output equals the sum of W(j) x(j) over the input. With more
 * axes the weights multiply. They all have one size, so the two sums differ, relative to a typical
 * sum, by about the relative L2 error of X. Each `probe` takes another c. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define MAX_DIMS 8

/* As in judge.c. The box's axes come fastest first, and each adds to the index on its `axis`. */
struct share {
    long elements, single, ndim, n[MAX_DIMS];
    long box_ndim, axis[MAX_DIMS], start[MAX_DIMS], count[MAX_DIMS], step[MAX_DIMS];
    long stride[MAX_DIMS];
};

/* Each work-group takes a stretch of the elements, and its work-items take turns. */
#define EACH_NUMBER(number)                                       \
    const long stretch = share->elements / get_num_groups(0) + 1, \
               first = get_group_id(0) * stretch;                 \
    const long end = min(first + stretch, share->elements);       \
    for (long number = first + get_local_id(0); number < end; number += get_local_size(0))

/* Returns the place in the buffer of the element with this number. */
static long locate(__constant struct share *share, long number, long index[MAX_DIMS])
{
    long place = 0;
    for (int axis = 0; axis < MAX_DIMS; axis++)
        index[axis] = 0;
    for (int i = 0; i < share->box_ndim; i++) {
        const long outer = (number + 0.5) / share->count[i]; /* faster than in integers */
        const long along = number - outer * share->count[i];
        index[share->axis[i]] += share->start[i] + along * share->step[i];
        place += along * share->stride[i];
        number = outer;
    }
    return place;
}

static ulong scramble(ulong x)
{
    for (int round = 0; round < 3; round++)
        x = (x ^ x >> 29 ^ 1) * 0x9e3779b97f4a7c15UL;
    return x ^ x >> 32;
}

/* Each value depends only on its global index, and lies in the unit square around 0. */
__kernel void fill(__constant struct share *share, __global void *data)
{
    EACH_NUMBER(number)
    {
        long index[MAX_DIMS], flat = 0;
        const long place = locate(share, number, index);
        for (int axis = 0; axis < share->ndim; axis++)
            flat = flat * share->n[axis] + index[axis];
        const double2 z = (double2)(scramble(2 * flat) >> 11, scramble(2 * flat + 1) >> 11);
        if (share->single)
            ((__global float2 *)data)[place] = convert_float2(z * 0x1p-53 - 0.5);
        else
            ((__global double2 *)data)[place] = z * 0x1p-53 - 0.5;
    }
}

static double nearest(double x)
{
    return x + 0x1.8p52 - 0x1.8p52;
}

/* ab / m less the nearest integer, for integers: exact up to the last division. */
static double fraction(double a, double b, double m)
{
    const double product = a * b, rest = fma(a, b, -product);
    return (fma(-nearest(product / m), m, product) + rest) / m;
}

/* The angle of one axis's weight, in turns. */
static double turns_of(double i, double n, double c, bool output)
{
    return output ? fraction(i, i + c, 2 * n) : 0.125 - fraction(c - 2 * i, c - 2 * i, 8 * n);
}

/* z exp(2 pi i turns), by Taylor's series around the nearest quarter turn. PoCL's own sine would
 * take ten times as long as the transform. */
static double2 rotate_by(double2 z, double turns)
{
    const double quarters = nearest(4 * turns), x = 2 * M_PI * (turns - quarters / 4);
    double cosine = 1, sine = 1;
#pragma unroll
    for (int k = 16; k > 0; k -= 2) {
        cosine = 1 - x * x * (1.0 / (k * (k - 1))) * cosine;
        sine = 1 - x * x * (1.0 / (k * (k + 1))) * sine;
    }
    z = z * cosine + (double2)(-z.y, z.x) * (x * sine);
    z = (int)quarters & 1 ? (double2)(-z.y, z.x) : z;
    return (int)quarters & 2 ? -z : z;
}

/* Each work-item's part of a sum, without the factors sqrt(n), and with Kahan's compensation. */
__kernel void weigh(__constant struct share *share, __global const void *data, int output,
                    int probe, __global double2 *sums)
{
    double2 sum = 0, lost = 0;
    double c[MAX_DIMS];
    for (int axis = 0; axis < share->ndim; axis++)
        c[axis] = share->n[axis] % 2 + 2 * (share->n[axis] / (probe + 3));
    EACH_NUMBER(number)
    {
        long index[MAX_DIMS];
        const long place = locate(share, number, index);
        double turns = 0;
        for (int axis = 0; axis < share->ndim; axis++) {
            turns += turns_of(index[axis], share->n[axis], c[axis], output);
            turns -= nearest(turns);
        }
        const double2 z = share->single ? convert_double2(((__global const float2 *)data)[place])
                                        : ((__global const double2 *)data)[place];
        const double2 term = rotate_by(z, turns) - lost;
        const double2 next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    sums[get_global_id(0)] = sum;
}
