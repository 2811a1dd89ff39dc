#include "plan/problem.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "base/text.h"
#include "plan/factor.h"

/* Leaves room for the bytes of an element, and for padding, in 63 bits. */
#define MOST_ELEMENTS (INT64_C(1) << 54)

static const char *const kind_names[] = {"c2c", "r2c", "r2r", "transpose"};
static const char *const precision_names[] = {"double", "single"};
static const char *const order_names[] = {"natural", "transposed", "cyclic"};

static wefft_status check_enum(const char *field, int value, size_t count)
{
    if (value >= 0 && (size_t)value < count) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "%s is %d, which is not a wefft_%s", field, value, field);
}

static wefft_status check_lengths(wefft_problem *problem)
{
    if (problem->ndim < 1 || problem->ndim > WEFFT_MAX_DIMS)
        return FAIL(WEFFT_INVALID, "ndim is %d; it must be from 1 to %d", problem->ndim,
                    WEFFT_MAX_DIMS);
    if (problem->batch < 0)
        return FAIL(WEFFT_INVALID, "batch is %" PRId64 "; it cannot be negative", problem->batch);
    problem->batch = max64(1, problem->batch);

    int64_t elements = problem->batch;
    for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++) {
        if (axis >= problem->ndim) problem->n[axis] = 1;
        if (problem->n[axis] < 1)
            return FAIL(WEFFT_INVALID, "n[%d] is %" PRId64 "; lengths must be at least 1", axis,
                        problem->n[axis]);
        elements = saturating_mul(elements, problem->n[axis]);
    }
    if (elements > MOST_ELEMENTS)
        return FAIL(WEFFT_INVALID, "the lengths and the batch multiply to more than 2^54 elements");
    return WEFFT_OK;
}

static wefft_status check_grid(const wefft_problem *problem, int ranks)
{
    const int *grid = problem->grid;
    if (grid[0] == 0 && grid[1] == 0) return WEFFT_OK;
    if (grid[0] < 1 || grid[1] < 1 || (int64_t)grid[0] * grid[1] != ranks)
        return FAIL(WEFFT_INVALID, "grid is %d x %d, but there are %d ranks", grid[0], grid[1],
                    ranks);
    if (grid[1] > 1 && problem->ndim < 3)
        return FAIL(WEFFT_INVALID, "grid is %d x %d, but pencils need at least 3 axes", grid[0],
                    grid[1]);
    return WEFFT_OK;
}

static wefft_status check_scale(const char *field, double *scale)
{
    if (!isfinite(*scale)) return FAIL(WEFFT_INVALID, "%s is %g", field, *scale);
    if (*scale == 0) *scale = 1;
    return WEFFT_OK;
}

static wefft_status check_support(const wefft_problem *problem)
{
    if (problem->kind == WEFFT_R2C || problem->kind == WEFFT_R2R)
        return FAIL(WEFFT_UNSUPPORTED, "real transforms are not supported");
    if (problem->low_memory) return FAIL(WEFFT_UNSUPPORTED, "low_memory is not supported");
    for (int axis = 0; axis < problem->ndim && problem->kind != WEFFT_TRANSPOSE; axis++)
        if (!factor_is_smooth(problem->n[axis]))
            return FAIL(WEFFT_UNSUPPORTED, "n[%d] is %" PRId64 ", with a prime factor above %d",
                        axis, problem->n[axis], LARGEST_PRIME_RADIX);
    return WEFFT_OK;
}

wefft_status problem_check(wefft_problem *problem, int ranks)
{
    TRY(check_enum("kind", (int)problem->kind, COUNT_OF(kind_names)));
    TRY(check_enum("precision", (int)problem->precision, COUNT_OF(precision_names)));
    TRY(check_enum("order", (int)problem->order, COUNT_OF(order_names)));
    TRY(check_lengths(problem));
    TRY(check_grid(problem, ranks));
    TRY(check_scale("forward_scale", &problem->forward_scale));
    TRY(check_scale("backward_scale", &problem->backward_scale));
    if (problem->twiddle && problem->kind != WEFFT_TRANSPOSE)
        return FAIL(WEFFT_INVALID, "twiddle is set, but kind is not WEFFT_TRANSPOSE");
    if (problem->single_wire && problem->precision != WEFFT_F64)
        return FAIL(WEFFT_INVALID, "single_wire is set, but precision is not WEFFT_F64");
    return check_support(problem);
}

#define FIELD(name)                                                            \
    {                                                                          \
#name, offsetof(wefft_problem, name), sizeof((wefft_problem *)0)->name \
    }
static const struct field {
    const char *name;
    size_t offset, size;
} shared_fields[] = {
    FIELD(kind),        FIELD(precision),     FIELD(ndim),           FIELD(n),
    FIELD(batch),       FIELD(order),         FIELD(in_place),       FIELD(low_memory),
    FIELD(twiddle),     FIELD(grid),          FIELD(flip_sign),      FIELD(destroy_input),
    FIELD(single_wire), FIELD(forward_scale), FIELD(backward_scale),
};

const char *problem_difference(const wefft_problem *a, const wefft_problem *b)
{
    for (const struct field *f = shared_fields; f < shared_fields + COUNT_OF(shared_fields); f++)
        if (memcmp((const char *)a + f->offset, (const char *)b + f->offset, f->size) != 0)
            return f->name;
    return NULL;
}

struct problem_text problem_summary(const wefft_problem *problem)
{
    struct problem_text summary = {""};
    char *text = summary.text;
    const size_t room = sizeof summary.text;
    text_append(text, room, "%s", kind_names[problem->kind]);
    for (int axis = 0; axis < problem->ndim; axis++)
        text_append(text, room, "%c%" PRId64, axis ? 'x' : ' ', problem->n[axis]);
    if (problem->batch > 1) text_append(text, room, ", batch %" PRId64, problem->batch);
    text_append(text, room, ", %s", precision_names[problem->precision]);
    if (problem->kind != WEFFT_TRANSPOSE)
        text_append(text, room, ", %s order", order_names[problem->order]);
    if (problem->grid[1] > 1)
        text_append(text, room, ", %dx%d pencils", problem->grid[0], problem->grid[1]);
    if (problem->twiddle) text_append(text, room, ", twiddled");
    if (problem->single_wire) text_append(text, room, ", single wire");
    text_append(text, room, problem->in_place ? ", in place" : ", out of place");
    return summary;
}
