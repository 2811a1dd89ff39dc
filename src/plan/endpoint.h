/* The caller's arrays at the two ends of a task, as the passes see them. */
#ifndef WEFFT_PLAN_ENDPOINT_H
#define WEFFT_PLAN_ENDPOINT_H

#include "plan/pass/chain.h"

struct endpoint {
    struct layout layout;
    struct access access;
};

struct endpoint endpoint_source(const struct spec *spec, const struct task *task);
struct endpoint endpoint_result(const struct spec *spec, const struct task *task);

/* So many fields of an operator's `src` or `dst`. Only a callback is told which is the first. */
struct endpoint endpoint_fields(const struct spec *spec, wefft_side side, int first, int count,
                                int rank);

/* Of a layout that holds all of an array on this side of the transform. */
struct numbering endpoint_numbering(const struct spec *spec, wefft_side domain,
                                    const struct layout *whole);

#endif
