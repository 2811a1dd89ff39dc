/* The caller's arrays at the two ends of a task, as the passes see them. */
#ifndef WEFFT_PLAN_BUILDER_ARRAY_H
#define WEFFT_PLAN_BUILDER_ARRAY_H

#include "plan/pass/chain.h"

struct array {
    struct layout layout;
    struct access access;
};

struct array endpoint_source(const struct spec *spec, const struct task *task);
struct array endpoint_result(const struct spec *spec, const struct task *task);

/* So many fields of an operator's `src` or `dst`. Only a callback is told which is the first. */
struct array endpoint_fields(const struct spec *spec, wefft_side side, int first, int count,
                             int rank);

/* Of a layout that holds all of an array on this side of the transform. */
struct numbering endpoint_numbering(const struct spec *spec, wefft_side domain,
                                    const struct layout *whole);

#endif
