#include "problem/check.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "problem/axes.h"

static wefft_status check_enum(const char *field, int value, size_t count)
{
    if (value >= 0 && (size_t)value < count) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "%s is %d, which is not a wefft_%s", field, value, field);
}

static wefft_status check_count(const char *field, int64_t *count, int64_t *elements)
{
    if (*count < 0)
        return FAIL(WEFFT_INVALID, "%s is %" PRId64 "; it cannot be negative", field, *count);
    *count = max64(1, *count);
    *elements = saturating_mul(*elements, *count);
    return WEFFT_OK;
}

static wefft_status check_lengths(wefft_problem *problem)
{
    if (problem->ndim < 1 || problem->ndim > WEFFT_MAX_DIMS)
        return FAIL(WEFFT_INVALID, "ndim is %d; it must be from 1 to %d", problem->ndim,
                    WEFFT_MAX_DIMS);
    int64_t elements = 1;
    TRY(check_count("batch", &problem->batch, &elements));
    TRY(check_count("tuple", &problem->tuple, &elements));
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        TRY(check_count("an outer_batch", &problem->outer_batch[outer], &elements));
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

static wefft_status check_halo(wefft_problem *problem)
{
    int64_t elements = problem->batch * problem->tuple;
    for (int outer = 0; outer < WEFFT_MAX_OUTER; outer++)
        elements *= problem->outer_batch[outer];
    for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++) {
        const int64_t halo = problem->halo[axis];
        if (axis >= problem->ndim && (halo || problem->wall[axis]))
            return FAIL(WEFFT_INVALID, "%s[%d] is set, but ndim is %d", halo ? "halo" : "wall",
                        axis, problem->ndim);
        if (halo < 0)
            return FAIL(WEFFT_INVALID, "halo[%d] is %" PRId64 "; it cannot be negative", axis,
                        halo);
        if (halo > 0 && problem->order == WEFFT_CYCLIC)
            return FAIL(WEFFT_UNSUPPORTED, "halo is set, but in cyclic order a box has no ends");
        elements = saturating_mul(elements, problem->n[axis] + 2 * min64(halo, MOST_ELEMENTS));
    }
    if (elements <= MOST_ELEMENTS) return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "with its halo, the array has more than 2^54 elements");
}

static wefft_status check_grid(wefft_problem *problem, int ranks)
{
    int *grid = problem->grid;
    if (grid[0] == 0 && grid[1] == 0) return WEFFT_OK;
    for (int axis = 0; axis < 2; axis++)
        if (grid[axis] == 0 && grid[1 - axis] > 0 && ranks % grid[1 - axis] == 0)
            grid[axis] = ranks / grid[1 - axis];
    if (grid[0] < 1 || grid[1] < 1 || (int64_t)grid[0] * grid[1] != ranks)
        return FAIL(WEFFT_INVALID, "grid is %d x %d, but there are %d ranks", grid[0], grid[1],
                    ranks);
    if (grid[1] > 1 && problem->ndim < 3)
        return FAIL(WEFFT_INVALID, "grid is %d x %d, but pencils need at least 3 axes", grid[0],
                    grid[1]);
    return WEFFT_OK;
}

/* In single precision a scale is applied as two factors, each of which must be a normal float. */
static wefft_status check_scale(const char *field, wefft_precision precision, double *scale)
{
    const double least = 1e-75, most = 1e75;
    if (!isfinite(*scale)) return FAIL(WEFFT_INVALID, "%s is %g", field, *scale);
    if (*scale == 0) *scale = 1;
    if (precision == WEFFT_F32 && (fabs(*scale) < least || fabs(*scale) > most))
        return FAIL(WEFFT_INVALID, "%s is %g; in single precision its size must be from %g to %g",
                    field, *scale, least, most);
    return WEFFT_OK;
}

static wefft_status check_kind(wefft_problem *problem)
{
    const bool real = problem->kind == WEFFT_R2C || problem->kind == WEFFT_R2R ||
                      problem->axis[0] == WEFFT_AXIS_R2R;
    problem->in_place |= problem->low_memory;
    if (problem->kind == WEFFT_TRANSPOSE && problem->ndim != 2)
        return FAIL(WEFFT_INVALID, "ndim is %d, but a transpose has 2 axes", problem->ndim);
    if (problem->twiddle && problem->kind != WEFFT_TRANSPOSE)
        return FAIL(WEFFT_INVALID, "twiddle is set, but kind is not WEFFT_TRANSPOSE");
    if (problem->flip_sign && problem->kind == WEFFT_R2R)
        return FAIL(WEFFT_INVALID, "flip_sign is set, but WEFFT_R2R has no sign");
    if (problem->order == WEFFT_CYCLIC && problem->ndim != 1)
        return FAIL(WEFFT_UNSUPPORTED, "cyclic order is for 1D transforms, but ndim is %d",
                    problem->ndim);
    if (problem->order != WEFFT_NATURAL && problem->ndim == 1 && real)
        return FAIL(WEFFT_UNSUPPORTED, "real 1D transforms have no %s order",
                    problem->order == WEFFT_CYCLIC ? "cyclic" : "transposed");
    return WEFFT_OK;
}

static bool is_reshape(const wefft_problem *problem)
{
    return axes_last(problem, WEFFT_AXIS_FOURIER) < 0 && axes_last(problem, WEFFT_AXIS_R2R) < 0;
}

static wefft_status check_format(const wefft_problem *problem, const char *field, bool real,
                                 wefft_format *format)
{
    if ((unsigned)*format > WEFFT_BYTES)
        return FAIL(WEFFT_INVALID, "%s is %d, which is not a wefft_format", field, (int)*format);
    if (*format == WEFFT_BYTES && is_reshape(problem)) return WEFFT_OK;
    if (real && *format == WEFFT_INTERLEAVED) *format = WEFFT_REALS;
    if (problem->kind != WEFFT_TRANSPOSE &&
        (real ? *format != WEFFT_REALS : *format > WEFFT_PLANAR))
        return FAIL(WEFFT_INVALID, "%s does not suit the %s side of this kind of transform", field,
                    real ? "real" : "complex");
    return WEFFT_OK;
}

/* Numbers are moved without arithmetic, so they can carry any bits. */
static wefft_status widen_bytes(wefft_problem *problem)
{
    if (problem->single_wire || problem->forward_scale != 1 || problem->backward_scale != 1 ||
        problem->callback_source)
        return FAIL(WEFFT_INVALID, "WEFFT_BYTES takes no scale, no callback and no single_wire");
    const int64_t unit = problem->tuple % 8 == 0 ? 8 : problem->tuple % 4 == 0 ? 4 : 1;
    problem->precision = WEFFT_F32;
    problem->tuple /= unit;
    problem->input_format = problem->output_format = unit == 8   ? WEFFT_INTERLEAVED
                                                     : unit == 4 ? WEFFT_REALS
                                                                 : WEFFT_BYTES;
    if (problem->kind != WEFFT_TRANSPOSE) problem->kind = unit == 4 ? WEFFT_R2R : WEFFT_C2C;
    return WEFFT_OK;
}

static wefft_status check_formats(wefft_problem *problem)
{
    const wefft_format *in = &problem->input_format, *out = &problem->output_format;
    TRY(check_format(problem, "input_format",
                     problem->kind == WEFFT_R2C || problem->kind == WEFFT_R2R,
                     &problem->input_format));
    TRY(check_format(problem, "output_format", problem->kind == WEFFT_R2R,
                     &problem->output_format));
    if (problem->in_place && (*in == WEFFT_PLANAR) != (*out == WEFFT_PLANAR))
        return FAIL(WEFFT_INVALID, "in place, both sides must be WEFFT_PLANAR, or neither");
    if (problem->kind == WEFFT_TRANSPOSE && *in != *out &&
        (*in > WEFFT_PLANAR || *out > WEFFT_PLANAR))
        return FAIL(WEFFT_INVALID, "a transpose cannot turn input_format into output_format");
    if ((*in == WEFFT_BYTES) != (*out == WEFFT_BYTES))
        return FAIL(WEFFT_INVALID, "both sides must be WEFFT_BYTES, or neither");
    if (problem->twiddle && *in > WEFFT_PLANAR)
        return FAIL(WEFFT_INVALID, "twiddle is set, but the elements are not complex");
    if (problem->single_wire && problem->precision != WEFFT_F64)
        return FAIL(WEFFT_INVALID, "single_wire is set, but precision is not WEFFT_F64");
    return *in == WEFFT_BYTES ? widen_bytes(problem) : WEFFT_OK;
}

wefft_status check_function_name(const char *field, const char *name)
{
    enum { LONGEST_NAME = 100 };
    static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const size_t length = strspn(name, letters);
    if (length == 0 || length > LONGEST_NAME || name[length] || name[0] <= '9')
        return FAIL(WEFFT_INVALID, "%s is \"%.100s\", which is not the name of a function", field,
                    name);
    return WEFFT_OK;
}

static wefft_status check_callback(const wefft_problem *problem, const char *field,
                                   const char *name)
{
    if (!name) return WEFFT_OK;
    if (!problem->callback_source)
        return FAIL(WEFFT_INVALID, "%s is set, but callback_source is NULL", field);
    return check_function_name(field, name);
}

static wefft_status check_callbacks(const wefft_problem *problem)
{
    enum { LARGEST_VALUE = 256 };
    TRY(check_callback(problem, "forward_load", problem->forward_load));
    TRY(check_callback(problem, "forward_store", problem->forward_store));
    TRY(check_callback(problem, "backward_load", problem->backward_load));
    TRY(check_callback(problem, "backward_store", problem->backward_store));
    const bool on_input = problem->forward_load || problem->backward_store;
    const bool on_output = problem->forward_store || problem->backward_load;
    if (problem->callback_source && !on_input && !on_output)
        return FAIL(WEFFT_INVALID, "callback_source is set, but none of its functions is named");
    if ((problem->input_value_bytes && !on_input) || (problem->output_value_bytes && !on_output))
        return FAIL(WEFFT_INVALID, "a side has its value_bytes set, but no callback");
    if (problem->input_value_bytes > LARGEST_VALUE || problem->output_value_bytes > LARGEST_VALUE)
        return FAIL(WEFFT_INVALID, "a side's value_bytes is more than %d", LARGEST_VALUE);
    return WEFFT_OK;
}

wefft_status problem_check(wefft_problem *problem, int ranks)
{
    TRY(check_enum("kind", (int)problem->kind, WEFFT_TRANSPOSE + 1));
    TRY(check_enum("precision", (int)problem->precision, WEFFT_F32 + 1));
    TRY(check_enum("order", (int)problem->order, WEFFT_CYCLIC + 1));
    TRY(check_lengths(problem));
    TRY(check_halo(problem));
    TRY(check_grid(problem, ranks));
    TRY(check_scale("forward_scale", problem->precision, &problem->forward_scale));
    TRY(check_scale("backward_scale", problem->precision, &problem->backward_scale));
    TRY(check_kind(problem));
    TRY(axes_check(problem));
    TRY(check_callbacks(problem));
    if (problem->workspace_limit < 0)
        return FAIL(WEFFT_INVALID, "workspace_limit is %" PRId64, problem->workspace_limit);
    if (problem->adjoint && problem->callback_source)
        return FAIL(WEFFT_INVALID, "adjoint is set, but a plan with callbacks has no adjoint");
    static const wefft_problem blank;
    if (memcmp(problem->unused, blank.unused, sizeof blank.unused) != 0 ||
        memcmp(problem->spare, blank.spare, sizeof blank.spare) != 0)
        return FAIL(WEFFT_UNSUPPORTED, "problem sets a field that this wefft does not know");
    return check_formats(problem);
}
