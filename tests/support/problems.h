/* Random problems in which any field may meet any other. A new field of wefft_problem is drawn
 * here, and one of wefft_execution in trial.c. */
#ifndef TESTS_PROBLEMS_H
#define TESTS_PROBLEMS_H

#include "trial.h"

struct drawn {
    wefft_problem problem; /* may point to the boxes, so this is not to be copied */
    wefft_box boxes[2];
};

/* Each array has at most about `elements`. */
void draw_any_problem(int64_t elements, struct drawn *drawn);

#endif
