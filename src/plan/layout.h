/* Geometry: which elements each rank holds, and where they lie in its buffer. */
#ifndef WEFFT_PLAN_LAYOUT_H
#define WEFFT_PLAN_LAYOUT_H

#include "wefft_types.h"

/* The planner's axes are the problem's and then the batch. Unused ones have length 1. */
enum { BATCH_AXIS = WEFFT_MAX_DIMS, AXES };

typedef unsigned axis_set;
#define AXIS(axis) (1U << (axis))

struct range {
    int64_t start, count, step;
};

/* A box of the global array, and its place in a buffer, in elements. */
struct patch {
    struct range range[AXES];
    int64_t stride[AXES], offset;
};

/* An axis is dealt out in `parts`, and a rank takes part (rank / every) % parts. */
struct cut {
    int parts, every;
    bool cyclic; /* element by element, instead of in blocks of ceil(n / parts) */
};

struct layout {
    int64_t n[AXES];
    struct cut cut[AXES];
    int order[AXES]; /* of the axes in memory, slowest first */

    /* A 1D array can be seen as rows of length `fold`. Axis `fold_axis`, 0 or 1, then runs along
     * the rows, and the other of the two counts them. */
    int64_t fold;
    int fold_axis;
};

enum { MAX_PATCHES = 3 }; /* an interval is a part of a row, whole rows, and a part of a row */

/* A layout in C order that no rank shares with another yet. */
struct layout layout_whole(int ndim, const int64_t *n, int64_t batch);
struct layout layout_cut(struct layout layout, int axis, int parts, int every);
struct layout layout_swapped(struct layout layout, int axis, int other);
struct layout layout_folded(struct layout layout, int64_t fold, int fold_axis);

/* A rank's share, leaving any fold aside. */
struct patch layout_patch(const struct layout *layout, int rank);

/* A rank's share as patches that are not empty; returns their number. */
int layout_patches(const struct layout *layout, int rank, struct patch patches[MAX_PATCHES]);

/* Whether each rank holds the same elements in both. */
bool layout_same_shares(const struct layout *a, const struct layout *b, int ranks);

/* The axes that no two ranks share. */
axis_set layout_whole_axes(const struct layout *layout);

int64_t patch_volume(const struct patch *patch);

/* The number of elements from the start of the buffer to the patch's last, inclusive. */
int64_t patch_extent(const struct patch *patch);

/* The same box, without gaps, at the start of a buffer. */
struct patch patch_packed(struct patch patch, const int order[AXES]);

/* The elements of `patch` that are also in `other`, where `patch` has them. */
struct patch patch_within(const struct patch *patch, const struct patch *other);

#endif
