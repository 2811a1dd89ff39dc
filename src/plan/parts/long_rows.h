/* The real transform of a row that is too long for the scratch: a complex one of its pairs, in
 * place, and a split or a join that goes inward from both ends. */
#ifndef WEFFT_PLAN_PARTS_LONG_ROWS_H
#define WEFFT_PLAN_PARTS_LONG_ROWS_H

#include "plan/inplace/job.h"

bool long_rows_apply(const struct axis_job *job);

/* For the row at the start of the buffer. */
wefft_status long_rows_add_steps(const struct axis_job *job);

#endif
