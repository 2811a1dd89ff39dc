#include "problem/fingerprint.h"

#include <string.h>

#include "base/integer.h"
#include "base/text.h"

/* Of a pointer only its presence counts: each rank has its own boxes, and may have its own code. */
#define VALUE(name)                                                                  \
    {                                                                                \
#name, offsetof(struct spec, problem.name), sizeof((wefft_problem *)0)->name \
    }
#define POINTER(name)                                 \
    {                                                 \
#name, offsetof(struct spec, problem.name), 0 \
    }
/* clang-format off */
#define POINTWISE(name) {#name, offsetof(struct spec, pointwise.name), sizeof((wefft_pointwise *)0)->name}
static const struct field {
    const char *name;
    size_t offset, size;
} shared_fields[] = {
    POINTWISE(inputs), POINTWISE(outputs), POINTWISE(side), POINTWISE(sums), POINTWISE(maxima),
    POINTWISE(src_fields), POINTWISE(dst_fields), POINTWISE(tables), POINTWISE(components),
    VALUE(kind), VALUE(precision), VALUE(ndim), VALUE(n), VALUE(batch), VALUE(order),
    VALUE(in_place), VALUE(low_memory), VALUE(twiddle), VALUE(grid), VALUE(flip_sign),
    VALUE(destroy_input), VALUE(single_wire), VALUE(forward_scale), VALUE(backward_scale),
    VALUE(r2r), VALUE(input_format), VALUE(output_format), VALUE(tuple), VALUE(outer_batch),
    POINTER(input_box), POINTER(output_box), POINTER(forward_load), POINTER(forward_store),
    POINTER(backward_load), POINTER(backward_store), VALUE(callback_local_bytes),
    VALUE(input_value_bytes), VALUE(output_value_bytes), VALUE(caller_workspace), VALUE(measure),
    VALUE(axis), VALUE(modes), VALUE(points), VALUE(workspace_limit), VALUE(halo), VALUE(wall),
    VALUE(adjoint), {"kind of plan", offsetof(struct spec, is_halo), sizeof(bool)},
};
/* clang-format on */
_Static_assert(COUNT_OF(shared_fields) <= FINGERPRINT_SIZE, "a fingerprint holds every field");

struct fingerprint problem_fingerprint(const struct spec *spec)
{
    struct fingerprint print = {{0}};
    for (size_t i = 0; i < COUNT_OF(shared_fields); i++) {
        const char *bytes = (const char *)spec + shared_fields[i].offset;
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
