/* The tables of the kernels that move values unchanged, between places of the caller's buffer and
 * of the scratch. Both the C compiler and the kernels' compiler read this file. */
#ifndef WEFFT_KERNELS_ABI_MOVE_H
#define WEFFT_KERNELS_ABI_MOVE_H

#if !defined __OPENCL_VERSION__ && !defined __CUDACC_RTC__
#include "kernels/abi/nest.h"
#endif

/* Addresses count values. Those of the scratch start here, far beyond any buffer's end. */
#define SCRATCH ((nest_int)1 << 58)

#define SLICE_BYTES 4096 /* of a run or a line, for each work-group */

/* Copies `rows` runs of `width` values. */
struct move {
    nest_int from, to, width;
    nest_int rows, from_pitch, to_pitch;
};

/* One launch. It does `count` moves, or follows `count` tracks.
 *
 * A track is a list of stops, which are the addresses of lines of `width` values. Each line but the
 * last is replaced by the next. A track whose last stop is its first is a cycle. Track t has the
 * stops from stops[stops[first + t]] up to where the next track's begin. */
struct shuffle {
    nest_int first, count; /* in the schedule's moves or stops */
    nest_int parts;        /* work-groups that share a move or a track */
    nest_int width;
    nest_int repeats, stride, scratch_stride; /* the tracks serve this many arrays */
};

#endif
