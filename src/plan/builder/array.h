/* A distributed array in a buffer: where a part starts, or where it ends. */
#ifndef WEFFT_PLAN_BUILDER_ARRAY_H
#define WEFFT_PLAN_BUILDER_ARRAY_H

#include "plan/pass/chain.h"

struct array {
    struct layout layout;
    struct access access; /* its format, and any callback */
    size_t buffer;
};

/* The caller's `src` or `dst`, for BUFFER_SOURCE or BUFFER_RESULT. An operator's have as many
 * fields as its function takes or gives, even if callbacks keep another number in memory. */
struct array array_of_caller(const struct spec *spec, const struct task *task, int rank,
                             size_t buffer);

/* How the caller's code is told the indices. `whole` holds all of an array on this side of the
 * transform. */
struct numbering array_numbering(const struct spec *spec, wefft_side domain,
                                 const struct layout *whole);

/* The memory that a rank's box spans. */
int64_t array_bytes(const struct array *array, int rank, wefft_precision precision);

#endif
