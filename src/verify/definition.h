/* The transforms by their definitions: along each axis, mode k is the sum over j of a weight times
 * value j. The weight comes from a wave, whose phase is linear in j. The wefft command
 * compiles this file too, so it uses nothing of the library. */
#ifndef WEFFT_VERIFY_DEFINITION_H
#define WEFFT_VERIFY_DEFINITION_H

#include <complex.h>
#include <wefft_types.h>

/* exp(-2 pi i jk / n) */
long double complex root_of_unity(int64_t j, int64_t k, int64_t n);

static inline wefft_axis axis_sort(const wefft_problem *problem, int axis)
{
    if (problem->axis[axis] != WEFFT_AXIS_DEFAULT) return problem->axis[axis];
    return problem->kind == WEFFT_R2R         ? WEFFT_AXIS_R2R
           : problem->kind == WEFFT_TRANSPOSE ? WEFFT_AXIS_SKIP
                                              : WEFFT_AXIS_FOURIER;
}

static inline bool problem_transforms(const wefft_problem *problem)
{
    for (int axis = 0; axis < problem->ndim; axis++)
        if (axis_sort(problem, axis) != WEFFT_AXIS_SKIP) return true;
    return false;
}

/* The problem's `modes` or `points`, with the default filled in. */
static inline int64_t axis_held(const wefft_problem *problem, wefft_side side, int axis)
{
    const int64_t count = (side == WEFFT_INPUT ? problem->points : problem->modes)[axis];
    return count ? count : problem->n[axis];
}

/* One axis, in one direction. In these, j and k are the indices that are stored, in the source and
 * in the result. */
struct along {
    const wefft_problem *problem;
    wefft_direction direction;
    int axis;
};

long double complex axis_wave(struct along along, int64_t j, int64_t k);

/* What `steps` more in j multiply the wave by, within a stretch. */
long double complex axis_advance(struct along along, int64_t steps, int64_t k);

/* How far from j on the phase is linear, and the weight of a Fourier axis one multiple of the wave.
 */
int64_t axis_stretch(struct along along, int64_t j);

/* Reals are the real part of the sum with these weights. */
long double complex axis_weight(struct along along, int64_t j, int64_t k, long double complex wave);

static inline int64_t at_least_1(int64_t count)
{
    return count ? count : 1;
}

/* The arrays of all batches, for each member of the tuples. */
int64_t problem_arrays(const wefft_problem *problem);

/* WEFFT_REALS on a real side. */
wefft_format problem_format(const wefft_problem *problem, wefft_side side);

/* The elements of one array. */
double problem_points(const wefft_problem *problem);

/* What a forward and a backward transform multiply by, unless they are scaled or drop modes. */
double problem_gain(const wefft_problem *problem);

#endif
