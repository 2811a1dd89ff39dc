/* Boxes as a layout's view shows them. */
#ifndef WEFFT_PROBLEM_VIEW_H
#define WEFFT_PROBLEM_VIEW_H

#include "problem/layout.h"

enum { MAX_BOXES = 6 };

/* An affine form of an element's global indices. */
struct axis_form {
    int64_t origin, weight[AXES];
};

/* What a rank holds, as boxes that are not empty; returns their number. */
int layout_boxes(const struct layout *layout, int rank, struct box boxes[MAX_BOXES]);

/* Whether each rank holds the same elements in both. */
bool layout_same_boxes(const struct layout *a, const struct layout *b, int ranks);

/* Numbers the elements in C order, with the batches slowest and the tuple fastest. */
struct axis_form layout_numbering(const struct layout *layout);

#endif
