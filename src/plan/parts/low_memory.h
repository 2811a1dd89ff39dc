/* A task within the caller's buffer. It is one part, with the usual factorization, but the builder
 * hands all work and all exchanges to plan/inplace/. */
#ifndef WEFFT_PLAN_PARTS_LOW_MEMORY_H
#define WEFFT_PLAN_PARTS_LOW_MEMORY_H

#include "plan/parts/part.h"

/* Fills in spec->in_place, on which the `bytes` of the boxes depend. */
void low_memory_specify(struct spec *spec);

/* The spec must have no obstacle. Gives WEFFT_UNSUPPORTED if one turns up all the same, with a
 * message that can follow "because". */
wefft_status low_memory_add(const struct build *build, const struct task *task,
                            const struct array *source, const struct array *result);

#endif
