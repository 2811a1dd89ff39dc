/* Measured planning: halve and double one setting at a time, and keep what is faster.
 *
 * The trials run on zeroed arrays of their own, and without the caller's callbacks. Every number
 * that a choice rests on is reduced first, so all ranks take the same path. */
#ifndef WEFFT_EXECUTE_MEASURE_H
#define WEFFT_EXECUTE_MEASURE_H

#include "execute/context.h"
#include "problem/spec.h"

/* Collective. The fastest settings that it finds, for a spec that has passed plan_schedule. */
wefft_status measure_tuning(wefft_context *context, const struct spec *spec,
                            struct tuning_text *settings);

#endif
