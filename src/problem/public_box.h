/* A rank's box of a side, as the public structs describe it. */
#ifndef WEFFT_PROBLEM_PUBLIC_BOX_H
#define WEFFT_PROBLEM_PUBLIC_BOX_H

#include "problem/spec.h"
#include "wefft_cl.h"

wefft_box spec_box(const struct spec *spec, wefft_side side, int rank);

wefft_kernel_box spec_kernel_box(const struct spec *spec, wefft_side side, int rank);

/* The same two for a table in the pointwise pass of an operator. If `digit` is not NULL, axes 0 and
 * 1 are digits of a 1D index, with these weights. */
struct table_box {
    wefft_box box;
    wefft_kernel_box kernel_box;
};
struct table_box spec_table_box(const struct spec *spec, const struct layout *table,
                                const int64_t *digit, int rank);

/* Whether a 1D side's box has two axes, whose indices add up. */
bool spec_box_has_two_digits(const struct spec *spec, wefft_side side);

/* The size of an element of an intermediate array in place, over all planes. */
int64_t spec_element_bytes(const struct spec *spec);

/* The size of the largest such array on a rank. */
int64_t spec_intermediate_bytes(const struct spec *spec, int rank);

/* From the start of the buffer to the end of the side's last element, in one plane. */
int64_t spec_used_bytes(const struct spec *spec, wefft_side side, int rank);

/* The size of one member of a tuple in the caller's buffer, in one plane. */
int64_t spec_value_bytes(const struct spec *spec, wefft_side side);

#endif
