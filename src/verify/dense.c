#include "verify/dense.h"

#include <stdlib.h>

#include "verify/definition.h"

/* The samples' R2C problems have only Fourier axes, so it is the last that is halved. */
static int64_t count_on(const wefft_problem *problem, wefft_side side, int axis)
{
    const bool halved =
        problem->kind == WEFFT_R2C && side == WEFFT_OUTPUT && axis == problem->ndim - 1;
    const int64_t held = axis_held(problem, side, axis);
    return halved ? held / 2 + 1 : held;
}

/* From one index on the axis to the next. */
static int64_t stride_of(const struct dense *array, int axis)
{
    int64_t stride = at_least_1(array->problem->tuple);
    for (int later = axis + 1; later < array->problem->ndim; later++)
        stride *= array->count[later];
    return stride;
}

int64_t dense_field_size(const struct dense *array)
{
    return stride_of(array, -1);
}

bool dense_is_real(const struct dense *array)
{
    return problem_format(array->problem, array->side) == WEFFT_REALS;
}

static wefft_status allocate(struct dense *array)
{
    array->values =
        calloc((size_t)(array->fields * dense_field_size(array)), sizeof *array->values);
    return array->values ? WEFFT_OK : OUT_OF_HOST_MEMORY();
}

wefft_status dense_create(const wefft_problem *problem, wefft_side side, int64_t fields,
                          struct dense *array)
{
    *array = (struct dense){problem, side, .fields = fields};
    for (int axis = 0; axis < problem->ndim; axis++)
        array->count[axis] = count_on(problem, side, axis);
    return allocate(array);
}

int64_t dense_place(const struct dense *array, const wefft_box *box, int64_t value)
{
    const int64_t tuple = at_least_1(array->problem->tuple);
    int64_t rest = value / tuple, element = 0;
    for (int axis = array->problem->ndim - 1; axis >= 0; axis--) {
        element += rest % array->count[axis] * box->stride[axis];
        rest /= array->count[axis];
    }
    return (element + rest * box->batch_stride) * tuple + value % tuple;
}

/* Adds up index k of every line of `to`. */
static void sum_mode(struct along along, const struct dense *from, struct dense *to, int64_t k)
{
    const int64_t stride = stride_of(from, along.axis);
    const int64_t sources = from->count[along.axis], results = to->count[along.axis];
    const int64_t blocks = from->fields * dense_field_size(from) / (sources * stride);
    const long double complex advance = axis_advance(along, 1, k);
    long double complex wave = 0;
    for (int64_t j = 0, stretch = 0; j < sources; j++, stretch--) {
        wave = stretch ? wave * advance : axis_wave(along, j, k);
        if (!stretch) stretch = axis_stretch(along, j);
        const double complex weight = (double complex)axis_weight(along, j, k, wave);
        for (int64_t block = 0; block < blocks; block++)
            for (int64_t i = 0; i < stride; i++)
                to->values[(block * results + k) * stride + i] +=
                    weight * from->values[(block * sources + j) * stride + i];
    }
}

wefft_status dense_transform(struct dense *array)
{
    const wefft_direction direction = array->side == WEFFT_INPUT ? WEFFT_FORWARD : WEFFT_BACKWARD;
    array->side = array->side == WEFFT_INPUT ? WEFFT_OUTPUT : WEFFT_INPUT;
    for (int axis = 0; axis < array->problem->ndim; axis++) {
        struct dense next = *array;
        next.count[axis] = count_on(array->problem, array->side, axis);
        TRY(allocate(&next));
        for (int64_t k = 0; k < next.count[axis]; k++)
            sum_mode((struct along){array->problem, direction, axis}, array, &next, k);
        free(array->values);
        array->values = next.values;
        array->count[axis] = next.count[axis];
    }
    for (int64_t i = 0; dense_is_real(array) && i < array->fields * dense_field_size(array); i++)
        array->values[i] = creal(array->values[i]);
    return WEFFT_OK;
}
