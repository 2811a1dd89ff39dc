/* Boxes of an array, and their places in a buffer. */
#ifndef WEFFT_PROBLEM_BOX_H
#define WEFFT_PROBLEM_BOX_H

#include "wefft_types.h"

/* The planner's axes are the problem's, the batch, the outer batches and the members of a tuple.
 * Unused ones have length 1. To the planner each member of a tuple is an element. */
enum { BATCH_AXIS = WEFFT_MAX_DIMS, TUPLE_AXIS = BATCH_AXIS + 1 + WEFFT_MAX_OUTER, AXES };

typedef unsigned axis_set;
#define AXIS(axis) (1U << (axis))

struct range {
    int64_t start, count, step;
};

static inline bool range_equal(struct range a, struct range b)
{
    return a.start == b.start && a.count == b.count && (a.count <= 1 || a.step == b.step);
}

/* A box of the global array, and its place in a buffer, in elements. */
struct box {
    struct range range[AXES];
    int64_t stride[AXES], offset;
    bool conjugated; /* the buffer holds the conjugates of the elements */
};

/* Runs of bytes in a buffer. Level 0 is a run, with stride 1; the levels above repeat it. */
struct region {
    int64_t offset;
    int levels;
    int64_t count[AXES + 1], stride[AXES + 1];
};

int64_t box_volume(const struct box *box);

/* The number of elements from the start of the buffer to the box's last, inclusive. */
int64_t box_extent(const struct box *box);

/* The same box, without gaps, at the start of a buffer. */
struct box box_packed(struct box box, const int order[AXES]);

/* With so many more elements at both ends of each axis. The others stay where they are. */
struct box box_widened(struct box box, const int64_t halo[WEFFT_MAX_DIMS]);

/* The same memory, walked with strides that are all positive. */
struct box box_ascending(struct box box);

bool box_same_ranges(const struct box *a, const struct box *b);

/* Sorts the axes of `order` by falling stride. Those with one element keep their places. */
void box_sort_axes(const struct box *box, int order[AXES]);

/* Keeps the elements whose index on an axis is in `range`, where they are. */
void box_narrow(struct box *box, int axis, struct range range);

/* The elements of `box` that are also in `other`, where `box` has them. */
struct box box_within(const struct box *box, const struct box *other);

/* The number of those. */
int64_t box_overlap(const struct box *box, const struct box *other);

/* How far those reach in the memory of `box`, from the first to the last and with any gaps. It
 * equals their number if they are contiguous. The boxes must overlap. */
int64_t box_overlap_span(const struct box *box, const struct box *other);

/* The bytes of a box, walked in this order of the axes. */
struct region box_region(const struct box *box, const int order[AXES], int64_t element_bytes);

/* The same, in the order of the memory. */
struct region box_span(const struct box *box, int64_t element_bytes);

int64_t region_bytes(const struct region *region);

#endif
