/* A distributed array in a buffer: where a part starts, or where it ends. */
#ifndef WEFFT_PLAN_BUILDER_ARRAY_H
#define WEFFT_PLAN_BUILDER_ARRAY_H

#include "plan/pass/chain.h"
#include "plan/schedule/rank_context.h"

struct array {
    struct layout layout;
    struct access access; /* its format, and any callback */
    size_t buffer;
};

/* The caller's `src` or `dst`, for BUFFER_SOURCE or BUFFER_RESULT. An operator's have as many
 * fields as its function takes or gives, even if callbacks keep another number in memory. */
struct array array_of_caller(const struct spec *spec, const struct task *task, int rank,
                             size_t buffer);

/* For the indices that the caller's code is told. `whole` is all of an array of this domain. */
struct numbering array_numbering(const struct spec *spec, wefft_side domain,
                                 const struct layout *whole);

/* Of one value, and of the memory that the rank's box spans. */
int64_t array_value_bytes(const struct rank_context *context, const struct array *array);
int64_t array_bytes(const struct rank_context *context, const struct array *array);

#endif
