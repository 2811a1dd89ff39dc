/* The real transform of a row that is too long for the scratch. It is a complex FFT of half the
 * length, in place, and a split or a join that works inward from both ends of the row. */
#ifndef WEFFT_PLAN_PARTS_LONG_ROWS_H
#define WEFFT_PLAN_PARTS_LONG_ROWS_H

#include "plan/inplace/steps.h"

bool long_rows_apply(const struct spec *spec, int axis);

/* For the row at the start of the buffer, along the real axis. */
wefft_status long_rows_add_steps(struct in_place *in_place, const struct task *task, double scale);

#endif
