/* The tables of the kernel that packs and unpacks ghost cells. Both the C compiler and the kernels'
 * compiler read this file. Addresses count words: reals, or parts of an opaque value. */
#ifndef WEFFT_KERNELS_ABI_GHOSTS_H
#define WEFFT_KERNELS_ABI_GHOSTS_H

#if !defined __OPENCL_VERSION__ && !defined __CUDACC_RTC__
#include "kernels/abi/nest.h"
#endif

/* The words of an element, a problem's 8 axes and its 4 batch axes; fastest first. Those that have
 * only one index on every rank are left out. */
#define GHOST_AXES 13

#define GHOST_GROUP_WORDS 1024 /* that a work-group takes */

/* Beside the slots of direct peers, from 1 on: the send or receive buffer, and the array itself. */
#define GHOST_BUFFER 0
#define GHOST_ARRAY (-1)

/* A box within one plane of the array, and its other end. That is packed, unless it is in the
 * array too. */
struct ghost_piece {
    nest_int words, plane, slot, address;
    nest_int start[GHOST_AXES], count[GHOST_AXES]; /* from the array's first ghost cell */

    /* For an addition: a box within the piece that no other piece overlaps. */
    nest_int core_start[GHOST_AXES], core_end[GHOST_AXES];
};

/* The words of one work-group. Groups run in the order of their places in the array. So the two
 * faces at the ends of the rows, which share cache lines, are moved at the same time. */
struct ghost_group {
    nest_int place, piece, first_word;
};

/* In an addition, packing also clears the ghost cells, and unpacking adds: where pieces overlap, in
 * their order. */
struct ghost_launch {
    nest_int adds, unpacks;
    nest_int first, count;        /* in the schedule's pieces */
    nest_int first_group, groups; /* and in its groups */
    nest_int axes, stride[GHOST_AXES];
    nest_int reach; /* the words that a plane of the array spans */
};

/* Where the arguments' arrays start, in bytes. */
struct ghost_offsets {
    nest_int planes[2], slots[1 + MAX_DIRECT];
};

#endif
