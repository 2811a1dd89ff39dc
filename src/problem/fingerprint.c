#include "problem/fingerprint.h"

#include <string.h>

#include "base/integer.h"
#include "base/text.h"

/* Of a pointer only its presence counts: each rank has its own boxes, and may have its own code. */
#define VALUE(name)                                                            \
    {                                                                          \
#name, offsetof(wefft_problem, name), sizeof((wefft_problem *)0)->name \
    }
#define POINTER(name)                           \
    {                                           \
#name, offsetof(wefft_problem, name), 0 \
    }
/* clang-format off */
static const struct field {
    const char *name;
    size_t offset, size;
} shared_fields[] = {
    VALUE(kind), VALUE(precision), VALUE(ndim), VALUE(n), VALUE(batch), VALUE(order),
    VALUE(in_place), VALUE(low_memory), VALUE(twiddle), VALUE(grid), VALUE(flip_sign),
    VALUE(destroy_input), VALUE(single_wire), VALUE(forward_scale), VALUE(backward_scale),
    VALUE(r2r), VALUE(input_format), VALUE(output_format), VALUE(tuple), VALUE(outer_batch),
    POINTER(input_box), POINTER(output_box), POINTER(forward_load), POINTER(forward_store),
    POINTER(backward_load), POINTER(backward_store), VALUE(callback_local_bytes),
    VALUE(input_value_bytes), VALUE(output_value_bytes), VALUE(caller_workspace), VALUE(measure),
    VALUE(axis), VALUE(modes), VALUE(points),
};
/* clang-format on */
_Static_assert(COUNT_OF(shared_fields) <= FINGERPRINT_SIZE, "a fingerprint holds every field");

struct fingerprint problem_fingerprint(const wefft_problem *problem)
{
    struct fingerprint print = {{0}};
    for (size_t i = 0; i < COUNT_OF(shared_fields); i++) {
        const char *bytes = (const char *)problem + shared_fields[i].offset;
        const void *pointer = NULL;
        if (shared_fields[i].size == 0) memcpy(&pointer, bytes, sizeof pointer);
        print.field[i] = pointer ? 1 : hash_bytes(HASH_SEED, bytes, shared_fields[i].size);
    }
    return print;
}

const char *problem_difference(const struct fingerprint *a, const struct fingerprint *b)
{
    for (size_t i = 0; i < COUNT_OF(shared_fields); i++)
        if (a->field[i] != b->field[i]) return shared_fields[i].name;
    return NULL;
}
