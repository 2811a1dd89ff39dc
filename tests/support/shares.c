#include "shares.h"

enum { ALL_AXES = WEFFT_MAX_DIMS + 1 + WEFFT_MAX_OUTER };

/* A box's axes and then its batch axes. Returns their number. */
static int list_axes(const wefft_problem *problem, wefft_box *box, int64_t *count, int64_t **stride)
{
    int axes = 0;
    for (int axis = box->ndim - 1; axis >= 0; axis--) {
        count[axes] = box->count[axis];
        stride[axes++] = &box->stride[axis];
    }
    for (int outer = -1; outer < WEFFT_MAX_OUTER; outer++) {
        count[axes] = at_least_1(outer < 0 ? problem->batch : problem->outer_batch[outer]);
        stride[axes++] = outer < 0 ? &box->batch_stride : &box->outer_stride[outer];
    }
    return axes;
}

void box_walk(const wefft_problem *problem, wefft_side side, const wefft_box *box,
              void (*visit)(void *state, int64_t number, int64_t place), void *state)
{
    wefft_box copy = *box;
    const int64_t tuple = at_least_1(problem->tuple);
    int64_t count[ALL_AXES], *stride[ALL_AXES], step[ALL_AXES], local[ALL_AXES] = {0};
    int64_t weight = 1, number = 0, place = box->offset;
    const int axes = list_axes(problem, &copy, count, stride);
    for (int i = 0; i < axes; i++) {
        const int axis = box->ndim - 1 - i;
        if (count[i] == 0) return;
        step[i] = axis < 0 ? weight : weight * box->step[axis];
        number += axis < 0 ? 0 : weight * box->start[axis];
        weight *= axis < 0 ? count[i] : axis < problem->ndim ? side_length(problem, side, axis) : 1;
    }
    for (int carry = 0; carry < axes;) {
        for (int64_t member = 0; member < tuple; member++)
            visit(state, number * tuple + member, place * tuple + member);
        for (carry = 0; carry < axes; carry++) {
            const int64_t move = local[carry] + 1 < count[carry] ? 1 : -local[carry];
            local[carry] += move;
            number += move * step[carry];
            place += move * *stride[carry];
            if (move == 1) break;
        }
    }
}

void draw_strides(const wefft_problem *problem, wefft_box *box)
{
    int64_t count[ALL_AXES], *stride[ALL_AXES];
    const int axes = list_axes(problem, box, count, stride);
    for (int axis = 0; axis < box->ndim; axis++) /* room for ghost cells */
        count[box->ndim - 1 - axis] += 2 * problem->halo[axis];
    const bool gaps = toss(), shuffled = toss();
    int64_t span = gaps ? draw(1, 2) : 1;
    for (int i = 0; i < axes; i++) {
        const int pick = shuffled ? (int)draw(i, axes - 1) : i;
        const int64_t gap = gaps ? draw(0, 2) : 0;
        *stride[pick] = span;
        if (count[pick] > 1) span = span * count[pick] + gap;
        count[pick] = count[i];
        stride[pick] = stride[i];
    }
}

/* Cuts the box in two for the two halves of the ranks, again and again. */
wefft_box draw_brick(const wefft_problem *problem, wefft_side side)
{
    wefft_box box = {.ndim = problem->ndim};
    for (int axis = 0; axis < box.ndim; axis++)
        box.count[axis] = side_length(problem, side, axis);
    const uint64_t seed = (uint64_t)draw(0, INT32_MAX);
    const int only_axis = toss() ? (int)draw(0, box.ndim - 1) : -1;
    const int place = (rank + (int)draw(0, ranks - 1)) % ranks;
    for (int first = 0, count = ranks; count > 1;) {
        const uint64_t lot = scramble(seed + 1000 * (uint64_t)first + (uint64_t)count);
        const int axis = only_axis >= 0 ? only_axis : (int)(lot % (uint64_t)box.ndim);
        const int64_t cut = (int64_t)(scramble(lot) % (uint64_t)(box.count[axis] + 1));
        const bool upper = place >= first + count / 2;
        box.start[axis] += upper ? cut : 0;
        box.count[axis] = upper ? box.count[axis] - cut : cut;
        first += upper ? count / 2 : 0;
        count = upper ? count - count / 2 : count / 2;
    }
    return box;
}
