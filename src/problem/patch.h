/* Boxes of an array, and their places in a buffer. */
#ifndef WEFFT_PROBLEM_PATCH_H
#define WEFFT_PROBLEM_PATCH_H

#include "wefft_types.h"

/* The planner's axes are the problem's, the batch, the outer batches and the members of a tuple.
 * Unused ones have length 1. To the planner each member of a tuple is an element. */
enum { BATCH_AXIS = WEFFT_MAX_DIMS, TUPLE_AXIS = BATCH_AXIS + 1 + WEFFT_MAX_OUTER, AXES };

typedef unsigned axis_set;
#define AXIS(axis) (1U << (axis))

struct range {
    int64_t start, count, step;
};

/* A box of the global array, and its place in a buffer, in elements. */
struct patch {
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

int64_t patch_volume(const struct patch *patch);

/* The number of elements from the start of the buffer to the patch's last, inclusive. */
int64_t patch_extent(const struct patch *patch);

/* The same box, without gaps, at the start of a buffer. */
struct patch patch_packed(struct patch patch, const int order[AXES]);

/* The same memory, walked with strides that are all positive. */
struct patch patch_ascending(struct patch patch);

bool patch_same_box(const struct patch *a, const struct patch *b);

/* Sorts the axes of `order` by falling stride. Those with one element keep their places. */
void patch_sort_axes(const struct patch *patch, int order[AXES]);

/* Keeps the elements whose index on an axis is in `range`, where they are. */
void patch_narrow(struct patch *patch, int axis, struct range range);

/* The elements of `patch` that are also in `other`, where `patch` has them. */
struct patch patch_within(const struct patch *patch, const struct patch *other);

/* The number of those. */
int64_t patch_overlap(const struct patch *patch, const struct patch *other);

/* The bytes of a patch, walked in this order of the axes. */
struct region patch_region(const struct patch *patch, const int order[AXES], int64_t element_bytes);

/* The same, in the order of the memory. */
struct region patch_span(const struct patch *patch, int64_t element_bytes);

int64_t region_bytes(const struct region *region);

#endif
