#include "problem/axes.h"

#include <inttypes.h>

wefft_axis axes_default(wefft_kind kind)
{
    return kind == WEFFT_R2R         ? WEFFT_AXIS_R2R
           : kind == WEFFT_TRANSPOSE ? WEFFT_AXIS_SKIP
                                     : WEFFT_AXIS_FOURIER;
}

int axes_last(const wefft_problem *problem, wefft_axis sort)
{
    int axis = problem->ndim - 1;
    while (axis >= 0 && problem->axis[axis] != sort)
        axis--;
    return axis;
}

static wefft_status check_sort(wefft_problem *problem, int axis)
{
    wefft_axis *sort = &problem->axis[axis];
    if ((unsigned)*sort > WEFFT_AXIS_SKIP)
        return FAIL(WEFFT_INVALID, "axis[%d] is %d, which is not a wefft_axis", axis, (int)*sort);
    if (*sort == WEFFT_AXIS_DEFAULT) *sort = axes_default(problem->kind);
    if (problem->kind == WEFFT_TRANSPOSE && *sort != WEFFT_AXIS_SKIP)
        return FAIL(WEFFT_INVALID, "axis[%d] asks for a transform, but kind is WEFFT_TRANSPOSE",
                    axis);
    if (problem->kind == WEFFT_R2R && *sort == WEFFT_AXIS_FOURIER)
        return FAIL(
            WEFFT_INVALID,
            "axis[%d] is WEFFT_AXIS_FOURIER, but the output of WEFFT_R2R is real; take WEFFT_R2C",
            axis);
    return WEFFT_OK;
}

static wefft_status check_r2r(const wefft_problem *problem, int axis)
{
    const wefft_r2r_kind kind = problem->r2r[axis];
    if (kind != 0 && problem->axis[axis] != WEFFT_AXIS_R2R)
        return problem->kind == WEFFT_R2R
                   ? FAIL(WEFFT_INVALID, "r2r[%d] is set, but that axis is skipped", axis)
                   : FAIL(WEFFT_INVALID,
                          "r2r[%d] is set, but kind is not WEFFT_R2R, nor axis[%d] WEFFT_AXIS_R2R",
                          axis, axis);
    if ((unsigned)kind > WEFFT_DST4)
        return FAIL(WEFFT_INVALID, "r2r[%d] is %d, which is not a wefft_r2r_kind", axis, (int)kind);
    if (kind == WEFFT_DCT1 && problem->n[axis] == 1)
        return FAIL(WEFFT_INVALID, "n[%d] is 1, but WEFFT_DCT1 needs at least 2 points", axis);
    return WEFFT_OK;
}

static wefft_status check_held(const wefft_problem *problem, int axis, const char *field,
                               int64_t *count)
{
    const int64_t n = problem->n[axis];
    if (*count == 0) *count = n;
    if (*count < 0 || *count > n)
        return FAIL(WEFFT_INVALID,
                    "%s[%d] is %" PRId64 "; it must be from 1 to n[%d], which is %" PRId64, field,
                    axis, *count, axis, n);
    if (*count < n && problem->axis[axis] == WEFFT_AXIS_SKIP)
        return FAIL(WEFFT_INVALID, "%s[%d] is less than n[%d], but that axis is not transformed",
                    field, axis, axis);
    return WEFFT_OK;
}

wefft_status axes_check(wefft_problem *problem)
{
    for (int axis = 0; axis < WEFFT_MAX_DIMS; axis++) {
        if (axis >= problem->ndim) {
            problem->axis[axis] = WEFFT_AXIS_SKIP;
            problem->r2r[axis] = WEFFT_R2HC;
            problem->modes[axis] = problem->points[axis] = 1;
        }
        TRY(check_sort(problem, axis));
        TRY(check_r2r(problem, axis));
        TRY(check_held(problem, axis, "modes", &problem->modes[axis]));
        TRY(check_held(problem, axis, "points", &problem->points[axis]));
    }
    if (problem->kind == WEFFT_R2C && axes_last(problem, WEFFT_AXIS_FOURIER) < 0)
        return FAIL(WEFFT_INVALID,
                    "kind is WEFFT_R2C, but there is no Fourier axis to halve; take WEFFT_R2R");
    return WEFFT_OK;
}
