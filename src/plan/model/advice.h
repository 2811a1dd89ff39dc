/* What to tell a caller whose problem is too large for the ranks at hand. */
#ifndef WEFFT_PLAN_MODEL_ADVICE_H
#define WEFFT_PLAN_MODEL_ADVICE_H

#include "problem/spec.h"
#include "tuning/config.h"

struct advice {
    char text[128];
};

/* Such as "; 16 ranks would do", if a plan for so many has no array above `largest_buffer`. Empty
 * if nothing can be said. May replace the thread's error message. */
struct advice advise_ranks(const struct spec *spec, const struct kernel_config *config,
                           int64_t largest_buffer);

#endif
