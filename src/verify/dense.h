/* Whole arrays on the host, and their transforms by the definition. */
#ifndef WEFFT_VERIFY_DENSE_H
#define WEFFT_VERIFY_DENSE_H

#include <complex.h>

#include "base/error.h"

/* In C order: the fields, the problem's axes, and the members of a tuple. */
struct dense {
    const wefft_problem *problem;
    wefft_side side;
    int64_t fields, count[WEFFT_MAX_DIMS];
    double complex *values; /* for the owner to free, even after a failure */
};

/* Zeros. */
wefft_status dense_create(const wefft_problem *problem, wefft_side side, int64_t fields,
                          struct dense *array);

/* The values of one field. */
int64_t dense_field_size(const struct dense *array);

bool dense_is_real(const struct dense *array);

/* Where value number `value` lies in a buffer with this box, counted in values. */
int64_t dense_place(const struct dense *array, const wefft_box *box, int64_t value);

/* Replaces the array by its transform to the other side. */
wefft_status dense_transform(struct dense *array);

#endif
