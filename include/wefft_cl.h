/* For the caller's own kernels: from a work-item to an element of any box. The host's, OpenCL's and
 * CUDA's compilers can all read this file, and wefft_opencl_header() returns its text.
 *
 *     kernel void damp(global double2 *modes, wefft_kernel_box box)
 *     {
 *         const wefft_point at = wefft_locate(&box, get_global_id(0));
 *         if (get_global_id(0) < box.items) modes[at.offset] *= exp(-0.1 * abs(at.wavenumber[0]));
 *     }
 */
#ifndef WEFFT_CL_H
#define WEFFT_CL_H

#if defined __OPENCL_VERSION__ || defined __CUDACC_RTC__
typedef long wefft_long;
#else
#include <stdint.h>
typedef int64_t wefft_long;
#endif

/* From wefft_plan_kernel_box. Pass it by value. Unlike wefft's other structs, it never grows. */
typedef struct {
    wefft_long items;  /* the elements on this rank, over all batches; may be 0 */
    wefft_long summed; /* 1 if axes 0 and 1 add up to the index of a 1D problem */

    /* The 8 axes of a problem, and then the 4 of its batch. A batch starts at 0, so the `start` of
     * axis 8 holds the box's `offset` instead. */
    struct {
        wefft_long start, count, step, stride;
        wefft_long every;  /* items for each step along this axis */
        wefft_long period; /* indices past half of this stand for negative wavenumbers; or 0 */
    } axis[12];
} wefft_kernel_box;

#if defined __OPENCL_VERSION__ || defined __CUDACC__
typedef struct {
    long offset;        /* in the buffer, in elements */
    long index[8];      /* global */
    long wavenumber[8]; /* signed, with the Nyquist mode positive */
    long batch;         /* counts through all batch axes, the first fastest */
} wefft_point;

/* Neighbouring items get neighbouring elements, whatever the order of the axes in memory. In a box
 * without gaps, padding or ghost cells, `offset` is the item itself. */
#ifdef __CUDACC__
__device__
#endif
    static inline wefft_point
    wefft_locate(const wefft_kernel_box *box, long item)
{
    wefft_point at = {0};
    at.offset = box->axis[8].start;
#pragma unroll
    for (int k = 11; k >= 0; k--) {
        const long count = box->axis[k].count;
        const long place = count > 1 ? (unsigned long)item / box->axis[k].every % count : 0;
        at.offset += place * box->axis[k].stride;
        if (k < 8)
            at.index[k] = box->axis[k].start + place * box->axis[k].step;
        else
            at.batch = at.batch * count + place;
    }
    if (box->summed) {
        at.index[0] += at.index[1];
        at.index[1] = 0;
    }
#pragma unroll
    for (int k = 0; k < 8; k++)
        at.wavenumber[k] =
            at.index[k] - (2 * at.index[k] > box->axis[k].period ? box->axis[k].period : 0);
    return at;
}
#endif

#endif
