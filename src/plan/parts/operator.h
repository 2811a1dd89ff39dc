/* The schedule of an operator. */
#ifndef WEFFT_PLAN_PARTS_OPERATOR_H
#define WEFFT_PLAN_PARTS_OPERATOR_H

#include "plan/builder/build.h"
#include "plan/schedule/buffers.h"

/* All fields take each step together, as a batch would. The steps have no buffers yet. */
wefft_status operator_build(const struct build *build, const struct spec *spec);

/* Takes one field after the other to BUFFER_FIELDS, runs the middle there in place, and takes one
 * after the other back, so that the rest of the workspace need only hold one. Leaves the schedule
 * empty and `*done` false if that would save little. `rules` are those of the rank. */
wefft_status operator_schedule_by_field(const struct spec *spec, const struct rank_context *context,
                                        struct buffer_rules rules, struct schedule *schedule,
                                        bool *done);

#endif
