/* Any transform along one axis, in place. The lines are divided into parts so small that the
 * scratch can be their workspace. One part is planned as usual, and its steps are repeated for the
 * others, in an order in which none overwrites another's input. */
#ifndef WEFFT_PLAN_PARTS_AXIS_IN_PLACE_H
#define WEFFT_PLAN_PARTS_AXIS_IN_PLACE_H

#include "plan/parts/part.h"

/* Both arrays lie in BUFFER_RESULT, with the same order of their axes. If the axis changes its
 * length in memory, they have no gaps. With BATCH_AXIS, the fields of an operator are only copied.
 * A part has at least one line, even if that passes the scratch. */
wefft_status axis_in_place_add(struct in_place *in_place, const struct task *task, int axis,
                               const struct array ends[2], double scale);

#endif
