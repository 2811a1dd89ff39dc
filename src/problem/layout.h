/* Geometry. A layout answers three separate questions about an array: which rank holds which
 * elements, where they lie in its buffer, and what their indices stand for. */
#ifndef WEFFT_PROBLEM_LAYOUT_H
#define WEFFT_PROBLEM_LAYOUT_H

#include "problem/box.h"

/* An axis is dealt out in `ranks` pieces, and a rank takes piece (rank / every) % ranks. */
struct cut {
    int ranks, every;
    bool cyclic; /* element by element, instead of in blocks of ceil(n / ranks) */
};

/* One part of an array. Each axis is divided into `count` parts, and this is part `index` of them.
 * A count of 0 or 1 takes the whole axis. Along the axes in `blocks`, a part is contiguous. Along
 * the others it is a residue class, such as 1, 5, 9, ..., and so takes a like fraction of every
 * rank's box.
 */
struct subset {
    int32_t index[AXES], count[AXES];
    axis_set blocks;
};

/* Over-decomposition. Each rank's box is split into `count` blocks along one axis, and block i of
 * rank r belongs to the virtual rank r count + i. The last block takes all that is left. */
struct split {
    int count, axis; /* a count of 0 for none */
    int64_t block;
};

/* Which rank holds what: by the cuts, unless the caller has given a box for each rank. */
struct distribution {
    struct cut cut[AXES];
    int ranks;           /* if not 0, the cuts serve only so many, and the rest hold nothing */
    struct subset dealt; /* the cuts divide only this part of the array */
    const struct box *given;
    axis_set given_whole; /* the axes that the given boxes do not cut */
    struct split split;   /* if there is one, all calls take virtual ranks */
};

/* Where a rank's box lies in its buffer. */
struct storage {
    int order[AXES];              /* of the axes, slowest first */
    bool given_strides;           /* whether those of the given boxes count, in place of `order` */
    int64_t pitch[AXES];          /* if not 0, the length that an axis takes in memory */
    int64_t halo[WEFFT_MAX_DIMS]; /* ghost cells at both ends of a box that is not empty */
    axis_set sparse;              /* axes on which the indices outside the subset take memory too */
    bool sparse_split;            /* the blocks of a split lie where they do in their rank's box */
    int real_axis;
    bool as_complex;    /* neighbouring reals on that axis are one complex element */
    bool by_components; /* the reverse: each complex element is two members of the tuple */
};

/* The four-step FFT sees one axis as a matrix. A fold names its axes; in the other views, the axis
 * is 0 and the matrix has axes 0 and 1. */
enum view_kind {
    VIEW_PLAIN,
    VIEW_FOLDED,   /* the boxes are intervals of the axis, which is wrapped into rows */
    VIEW_DIGITS,   /* axes 0 and 1 are the fast and the slow digit of the index */
    VIEW_HERMITIAN /* the upper half of the spectrum of reals also stands for the other rows:
                      backwards, and conjugated */
};

struct view {
    enum view_kind kind;
    union {
        struct {
            int64_t length; /* of a row */
            int flat;       /* the axis, and one of the next two; the other is unused */
            int axis, rows; /* that runs along the rows, and that counts them */
        } fold;

        /* The first and the middle row hold each of their modes twice. */
        struct {
            int64_t rows; /* of the whole matrix */
            bool twice;   /* whether the second places count */
        } hermitian;
    };
};

/* The modes that a 1D spectrum leaves out: `length` of them, ahead of index `at`. Only a folded
 * view counts them. */
struct gap {
    int64_t at, length;
};

struct layout {
    int64_t n[AXES];
    struct distribution distribution;
    struct storage storage;
    struct view view;
    struct gap gap;
    struct subset subset; /* only this part of each box counts */
};

/* The problem's batches and tuples of arrays with these lengths, in C order, and not yet cut. */
struct layout layout_whole(const wefft_problem *problem, int ndim, const int64_t *n);
struct layout layout_cut(struct layout layout, int axis, int ranks, int every);
struct layout layout_cut_cyclic(struct layout layout, int axis, int ranks, int every);

/* With the ranges and strides of `boxes`, one for each rank, which must outlive the layout. */
struct layout layout_given(struct layout layout, const struct box *boxes, int ranks);

/* With so many fields on the batch axis; the batch axes move outward. The last must be unused. */
struct layout layout_with_fields(struct layout layout, int64_t fields);

struct layout layout_swapped(struct layout layout, int axis, int other);
struct layout layout_with_slowest(struct layout layout, int axis);
struct layout layout_with_fastest(struct layout layout, int axis); /* but for the tuple */
struct layout layout_padded(struct layout layout, int axis, int64_t length);
struct layout layout_with_halo(struct layout layout, const int64_t halo[WEFFT_MAX_DIMS]);
struct layout layout_as_complex(struct layout layout, int axis);
struct layout layout_by_components(struct layout layout, bool by_components);

/* Only the subset counts, and its elements stay where they are. An axis that already has a subset
 * keeps that one. */
struct layout layout_subset(struct layout layout, const struct subset *subset);

/* Splits each box of `ranks` real ranks into `count` blocks, whose elements stay where they are.
 * With an `axis` below 0, it takes one that is cut, so that no transform runs along it. */
struct layout layout_split(struct layout layout, int ranks, int count, int axis);
struct layout layout_without_split(struct layout layout);

/* The virtual ranks of each real one. */
static inline int layout_split_count(const struct layout *layout)
{
    return layout->distribution.split.count ? layout->distribution.split.count : 1;
}

/* The view that wraps axis `flat` into rows of `length`. */
static inline struct view view_folded(int flat, int64_t length, int fold_axis, int rows_axis)
{
    return (struct view){VIEW_FOLDED, .fold = {length, flat, fold_axis, rows_axis}};
}

/* Does nothing unless `view` is a fold. */
struct layout layout_folded(struct layout layout, struct view view);
struct layout layout_as_digits(struct layout layout);
struct layout layout_hermitian(struct layout layout, int64_t rows, bool twice);

/* With a plain view, if it has one of this kind. */
struct layout layout_without_view(struct layout layout, enum view_kind kind);

static inline bool layout_is_folded(const struct layout *layout)
{
    return layout->view.kind == VIEW_FOLDED;
}

static inline bool layout_has_halo(const struct layout *layout)
{
    int64_t any = 0;
    for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++)
        any |= layout->storage.halo[axis];
    return any != 0;
}

/* Whether any gaps between the elements are the caller's, and must be left alone. */
static inline bool layout_keeps_gaps(const struct layout *layout)
{
    return layout->distribution.given || layout_has_halo(layout);
}

/* The same boxes without gaps, in this order of the axes. */
struct layout layout_packed(struct layout layout, const int order[AXES]);

/* The indices of a subset on an axis of length `n`. */
struct range subset_range(const struct subset *subset, int axis, int64_t n);

/* A rank's box, leaving its view aside. */
struct box layout_box(const struct layout *layout, int rank);

/* The same with its ghost cells, whose indices may lie outside the array. */
struct box layout_ghosted_box(const struct layout *layout, int rank);

/* The rank that holds an element of the array. It tries `guess` first. */
int layout_owner(const struct layout *layout, int ranks, const int64_t index[WEFFT_MAX_DIMS],
                 int guess);

int64_t layout_volume(const struct layout *layout, int rank);

/* The axes that no two ranks share. */
axis_set layout_whole_axes(const struct layout *layout);

/* The fastest in memory of the axes that are longer than 1. */
int layout_fastest_axis(const struct layout *layout);

/* Whether on all ranks the boxes are packed, in the layout's order. It must have no split. */
bool layout_is_packed(const struct layout *layout, int ranks);

/* Whether on all ranks neighbours on `axis` lie as aligned complex numbers do. */
bool layout_can_be_complex(const struct layout *layout, int axis, int ranks);

#endif
