/* The pointwise pass of an operator, where it turns round: the last transform of the way there, the
 * function, and the first transform of the way back, in one pass. */
#ifndef WEFFT_PLAN_PASS_POINTWISE_H
#define WEFFT_PLAN_PASS_POINTWISE_H

#include "plan/pass/work.h"

struct pointwise {
    int axis;              /* or NO_AXIS, if the pass only calls the function */
    int64_t length;        /* of the transforms */
    int64_t twiddle_order; /* ahead of the first; 0 for none */
    int there_sign, back_sign;
    struct axis_op load, there, back, store; /* all go by `position` */
    struct axis_form position;
    enum format result;
    bool half_length;   /* as in struct shape */
    bool by_components; /* the real and imaginary components are transformed apart */

    int64_t inputs, outputs, reductions;
    struct axis_form number; /* of a point, for the function */
    struct box table;        /* where this rank's points lie in the caller's table */
};

/* The time of the pass over that of a copy, if it has these lines. Infinite if they do not fit, or
 * if the transforms would be faster in passes of their own. */
double pointwise_cost(const struct kernel_config *config, const struct pointwise *pointwise,
                      bool along);

/* Makes a pointwise pass out of one that takes the fields for a batch. */
void pointwise_adapt(const struct pointwise *pointwise, const struct box *box,
                     struct pass_desc *desc);

#endif
