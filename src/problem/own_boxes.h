/* Checking the caller's own boxes, and making them the layout of a side. */
#ifndef WEFFT_PROBLEM_OWN_BOXES_H
#define WEFFT_PROBLEM_OWN_BOXES_H

#include "problem/spec.h"

/* Checks one rank's own box, alone. */
wefft_status own_box_read(const struct spec *spec, wefft_side side, const wefft_box *box,
                          struct box *local);

/* Makes the boxes of all ranks the layout of a side; they must outlive the spec. Each rank finds
 * the overlaps with its own box, so the ranks must then agree on the outcome. */
wefft_status own_boxes_adopt(struct spec *spec, wefft_side side, const struct box *boxes, int rank);

#endif
