/* The in-place transpose of a matrix of any shape. */
#ifndef WEFFT_PLAN_INPLACE_PANELS_H
#define WEFFT_PLAN_INPLACE_PANELS_H

#include "plan/inplace/steps.h"

/* The loops of a copy that transposes matrices without gaps. Any may have a count of 1. */
enum matrix_loop { TUPLE, COLUMNS, ROWS, MATRICES, MATRIX_LOOPS };

wefft_status panels_add_steps(struct in_place *in_place, const struct pass_desc *matrix);

#endif
