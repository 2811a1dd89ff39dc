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

#endif
