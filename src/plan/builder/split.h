/* Over-decomposition: a rank plans a part as several virtual ranks, each with a block of its box.
 * They take the same passes as the whole box would, but one can work while another's data travels.
 */
#ifndef WEFFT_PLAN_BUILDER_SPLIT_H
#define WEFFT_PLAN_BUILDER_SPLIT_H

#include "plan/builder/builder.h"

/* As builder_run, with `count` virtual ranks for each rank. The part stays whole if that is below
 * 2, if it has no exchange, or if splitting would add one. */
wefft_status split_run(const struct build *build, int count, const struct array *from,
                       const struct array *to, double scale, builder_moves *moves, void *state);

#endif
