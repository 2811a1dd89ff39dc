/* Into how many parts a rank should split its box, so that passes and exchanges overlap. */
#ifndef WEFFT_PLAN_OVERLAP_H
#define WEFFT_PLAN_OVERLAP_H

#include "plan/parts/part.h"

/* The attempt, with a split if one is worth trying. It may no longer have `together`. All ranks get
 * the same. */
struct attempt overlap_choose(const struct spec *spec, const struct rank_context *context,
                              struct attempt attempt);

#endif
