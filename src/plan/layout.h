/* Geometry: which elements each rank holds, and where they lie in its buffer. */
#ifndef WEFFT_PLAN_LAYOUT_H
#define WEFFT_PLAN_LAYOUT_H

#include "plan/patch.h"

/* An affine form of an element's global indices. */
struct axis_form {
    int64_t origin, weight[AXES];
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

    /* The shares that a caller has chosen, one for each rank, in place of the cuts. */
    const struct patch *given;
    axis_set given_whole; /* the axes that they do not cut */
    bool given_strides;   /* whether their strides count too, in place of `order` */

    int64_t padded; /* if not 0, the room that `real_axis` takes in memory */
    bool paired;    /* neighbouring reals on `real_axis` are seen as one complex element */
    int real_axis;
    bool digit_reversed; /* axes 0 and 1 are the fast and the slow digit of a 1D index */

    /* Rows 0 to reflected/2 of the spectrum of reals, seen as a matrix of `reflected` rows, also
     * hold the other rows: backwards, and conjugated. The first and the middle row hold each of
     * their modes twice, and `twice` says whether the second places count. */
    int64_t reflected;
    bool twice;
};

enum { MAX_PATCHES = 4 };

/* The problem's batches and tuples of arrays with these lengths, in C order, and not yet cut. */
struct layout layout_whole(const wefft_problem *problem, int ndim, const int64_t *n);
struct layout layout_cut(struct layout layout, int axis, int parts, int every);
struct layout layout_swapped(struct layout layout, int axis, int other);
struct layout layout_folded(struct layout layout, int64_t fold, int fold_axis);
struct layout layout_paired(struct layout layout, int axis);

/* The same shares without gaps, in this order of the axes. */
struct layout layout_packed(struct layout layout, const int order[AXES]);

/* A rank's share, leaving any fold or reflection aside. */
struct patch layout_patch(const struct layout *layout, int rank);

int64_t layout_volume(const struct layout *layout, int rank);

/* A rank's share as patches that are not empty; returns their number. */
int layout_patches(const struct layout *layout, int rank, struct patch patches[MAX_PATCHES]);

/* Whether each rank holds the same elements in both. */
bool layout_same_shares(const struct layout *a, const struct layout *b, int ranks);

/* The axes that no two ranks share. */
axis_set layout_whole_axes(const struct layout *layout);

/* Whether on all ranks the shares are packed, in the layout's order. */
bool layout_is_packed(const struct layout *layout, int ranks);

/* Whether on all ranks neighbours on `axis` lie as aligned complex numbers do. */
bool layout_can_pair(const struct layout *layout, int axis, int ranks);

/* Numbers the elements in C order, with the batches slowest and the tuple fastest. */
struct axis_form layout_numbering(const struct layout *layout);

#endif
