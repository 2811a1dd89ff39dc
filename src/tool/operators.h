/* The standard operators, all of real fields. */
#ifndef WEFFT_TOOL_OPERATORS_H
#define WEFFT_TOOL_OPERATORS_H

#include <wefft.h>

enum standard_operator {
    OPERATOR_CROSS,      /* u x omega on the grid, by the 2/3 rule */
    OPERATOR_POISSON,    /* divides each mode by -k^2 */
    OPERATOR_CONVOLUTION /* with half of the points; multiplies by the complex table in buffer 0 */
};

/* Completes a problem that has its lengths, and keeps any `modes` and `points` that it has. */
wefft_pointwise standard_operator(enum standard_operator which, wefft_problem *problem);

#endif
