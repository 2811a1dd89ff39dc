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

/* Returns the place in the buffer of the element with this number. */
static long locate(__constant struct share *share, ulong number, long index[MAX_DIMS])
{
    long place = 0;
    for (int axis = 0; axis < MAX_DIMS; axis++)
        index[axis] = 0;
    for (int i = 0; i < share->box_ndim; i++) {
        const ulong outer = i + 1 < share->box_ndim ? number / share->count[i] : 0;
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
    for (long number = get_global_id(0); number < share->elements; number += get_global_size(0)) {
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

/* The angle of one axis's weight over pi, from -1 to 1. It is exact up to the last division, for
 * lengths below 2^31. */
static double half_turns(long i, long n, long probe, bool output)
{
    const long c = n % 2 + 2 * (n / (probe + 3));
    const long quarters = output ? 4 * (long)((ulong)i * (i + c) % (2 * n))
                                 : n - (long)((ulong)(c - 2 * i) * (c - 2 * i) % (8 * n));
    const long turns = (quarters > 4 * n) - (quarters < -4 * n);
    return (double)(quarters - 8 * n * turns) / (double)(4 * n);
}

/* Each work-item's part of a sum, without the factors sqrt(n), and with Kahan's compensation. */
__kernel void weigh(__constant struct share *share, __global const void *data, int output,
                    int probe, __global double2 *sums)
{
    double2 sum = 0, lost = 0;
    for (long number = get_global_id(0); number < share->elements; number += get_global_size(0)) {
        long index[MAX_DIMS];
        const long place = locate(share, number, index);
        double angle = 0;
        for (int axis = 0; axis < share->ndim; axis++) {
            angle += half_turns(index[axis], share->n[axis], probe, output);
            angle -= 2 * rint(angle / 2);
        }
        const double2 z = share->single ? convert_double2(((__global const float2 *)data)[place])
                                        : ((__global const double2 *)data)[place];
        const double2 term = z * cospi(angle) + (double2)(-z.y, z.x) * sinpi(angle) - lost;
        const double2 next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    sums[get_global_id(0)] = sum;
}
