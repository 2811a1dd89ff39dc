#include "plan/parts/partition.h"

#include <math.h>

#include "plan/strategy/axes.h"
#include "plan/strategy/balance.h"
#include "tuning/radices.h"

/* ---- Sweeps within one buffer ---- */

/* A rank's box, with its offset and strides in bytes. */
static struct box box_in_bytes(const struct planning *planning, const struct array *array, int rank)
{
    const int64_t bytes = array_value_bytes(planning->build.context, array);
    struct box box = layout_box(&array->layout, rank);
    box.offset *= bytes;
    for (int axis = 0; axis < AXES; axis++)
        box.stride[axis] *= bytes;
    return box;
}

/* The axes along which every part of `a` lies just where that part of `b` does. Such an axis has
 * the same indices in both, and it and all slower axes have the same strides. */
static axis_set in_same_places(const struct box *a, const struct box *b)
{
    int64_t differing = a->offset == b->offset ? 0 : INT64_MAX;
    axis_set same = 0;
    for (int axis = 0; axis < AXES; axis++)
        if (a->stride[axis] != b->stride[axis] &&
            max64(a->range[axis].count, b->range[axis].count) > 1)
            differing = max64(differing, max64(a->stride[axis], b->stride[axis]));
    for (int axis = 0; axis < AXES; axis++)
        if (range_equal(a->range[axis], b->range[axis]) &&
            (a->range[axis].count == 1 || a->stride[axis] > differing))
            same |= AXIS(axis);
    return same;
}

/* Whether the box has all `n` arrays of a batch axis, one behind the other. */
static bool is_stacked(struct box box, int axis, int64_t n)
{
    const bool whole = box.range[axis].count == n && box.offset == 0;
    box.range[axis].count = 1;
    return whole && box_extent(&box) <= box.stride[axis];
}

/* Returns those of the `free` axes that may be divided. A batch of arrays that shrink can be taken
 * in ascending blocks, and one of arrays that grow in descending blocks. */
static axis_set divisible_in_place(const struct planning *planning, struct sweep *sweep,
                                   axis_set free)
{
    const struct array *from = &sweep->part.from, *to = &sweep->part.to;
    int batch = TUPLE_AXIS - 1;
    while (batch > BATCH_AXIS && from->layout.n[batch] == 1)
        batch--;
    bool ascends = free & AXIS(batch), descends = ascends;
    if (from->access.callback || to->access.callback) return 0; /* it may reach any element */
    for (int rank = 0; rank < planning->build.context->ranks && (free || ascends || descends);
         rank++) {
        const struct box a = box_in_bytes(planning, from, rank),
                         b = box_in_bytes(planning, to, rank);
        if (box_volume(&a) == 0 || box_volume(&b) == 0) continue;
        const bool stacked = is_stacked(a, batch, from->layout.n[batch]) &&
                             is_stacked(b, batch, from->layout.n[batch]);
        free &= in_same_places(&a, &b);
        ascends = ascends && stacked && b.stride[batch] <= a.stride[batch];
        descends = descends && stacked && b.stride[batch] >= a.stride[batch];
    }
    if (free & AXIS(batch) || !(ascends || descends)) return free;
    sweep->part.subset.blocks |= AXIS(batch);
    sweep->descending = !ascends;
    return AXIS(batch);
}

/* ---- The size of a part ---- */

/* How many complex values the transform along an axis takes for each that the array has of it. */
static double inflation_of(const struct spec *spec, const struct sweep *sweep, int axis)
{
    const struct axis *what = &spec->axis[axis];
    const struct formula formula = formula_of_whole_axis(what, sweep->task);
    const int64_t padded = radices_suffice(formula.length) ? 0 : formula.inputs + formula.outputs;
    const int64_t length = max64(formula.length, padded);
    return (double)length / (double)what->length[sweep->task->source] *
           (what->transform == TRANSFORM_R2R && spec->problem.kind != WEFFT_R2R ? 2 : 1);
}

/* Three estimates of what a rank holds, each as bytes times the product of some counts: its box
 * before the sweep, its box afterwards, and an even fraction of the array at its largest. */
struct holdings {
    int64_t count[3][AXES];
    double bytes[3], line_bytes;
};

static struct holdings holdings_of(const struct planning *planning, const struct sweep *sweep,
                                   axis_set whole)
{
    const struct spec *spec = planning->build.spec;
    const struct array *from = &sweep->part.from, *to = &sweep->part.to;
    const double cell = (double)format_bytes(FORMAT_COMPLEX, spec->problem.precision);
    struct holdings holdings;
    double growth = 1, inflation = 1, longest = 1;
    for (int i = 0; i < 2; i++) {
        holdings.bytes[i] = (double)array_value_bytes(planning->build.context, i ? to : from);
        balance_largest_box(&(i ? to : from)->layout, spec->ranks, holdings.count[i]);
    }
    for (int axis = 0; axis < AXES; axis++) {
        const int64_t n = axis == BATCH_AXIS ? max64(from->layout.n[axis], to->layout.n[axis])
                                             : from->layout.n[axis];
        holdings.count[2][axis] = subset_range(&from->layout.subset, axis, n).count;
        if (!(sweep->axes & AXIS(axis))) continue;
        const double own = inflation_of(spec, sweep, axis),
                     grows = fmax(1, axes_growth(spec, sweep->task, axis));
        growth *= grows;
        inflation = fmax(inflation, own / grows);
        if (whole & AXIS(axis)) longest = fmax(longest, own * (double)n);
    }
    holdings.bytes[2] = (sweep->axes ? cell * growth * inflation : holdings.bytes[0]) / spec->ranks;
    const bool members = balance_free_axes(spec, 0) & AXIS(TUPLE_AXIS); /* may be parted */
    holdings.line_bytes = cell * longest * (members ? 1 : (double)from->layout.n[TUPLE_AXIS]);
    return holdings;
}

/* The most that a rank holds of a part. `sum` falls whenever any one of the estimates does. */
static double bytes_in(const struct holdings *holdings, const struct subset *subset, double *sum)
{
    double most = holdings->line_bytes;
    *sum = 0;
    for (int i = 0; i < 3; i++) {
        double bytes = holdings->bytes[i];
        for (int axis = 0; axis < AXES; axis++)
            bytes *= (double)ceil_div(holdings->count[i][axis], subset->count[axis]);
        most = fmax(most, bytes);
        *sum += fmax(bytes, holdings->line_bytes);
    }
    return most;
}

/* The fewest parts along an axis, above the present number, that make some range shorter. */
static int64_t next_count(const struct holdings *holdings, int axis, int64_t parts)
{
    int64_t next = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        const int64_t count = holdings->count[i][axis], taken = ceil_div(count, parts);
        if (taken > 1) next = min64(next, ceil_div(count, taken - 1));
    }
    return next;
}

/* Adds parts along the axis where they save most. Of about equal axes it takes the slowest in
 * memory, which leaves the runs whole. Returns false if no axis gains enough. */
static bool refine(const struct planning *planning, const struct holdings *holdings, axis_set free,
                   struct sweep *sweep)
{
    const struct subset before = sweep->part.subset;
    const int *order = sweep->part.from.layout.storage.order;
    const int64_t parts = partition_count(sweep), most = planning->most_parts;
    double least_rate = 0.2, sum = 0, less = 0;
    bytes_in(holdings, &before, &sum);
    for (const int *axis = order; axis < order + AXES; axis++) {
        struct subset trial = before;
        const int64_t count = before.count[*axis], next = next_count(holdings, *axis, count);
        if (!(free & AXIS(*axis)) || next > most || parts / count * next > most) continue;
        trial.count[*axis] = (int32_t)next;
        bytes_in(holdings, &trial, &less);
        const double rate = log(sum / less) / log((double)next / (double)count);
        if (rate <= least_rate) continue;
        sweep->part.subset = trial;
        least_rate = rate + 0.1;
    }
    return partition_count(sweep) > parts;
}

void partition_choose(const struct planning *planning, struct sweep *sweep, axis_set whole,
                      axis_set free)
{
    const struct spec *spec = planning->build.spec;
    const struct holdings holdings = holdings_of(planning, sweep, whole);
    struct subset *subset = &sweep->part.subset;
    double sum = 0;
    *subset = (struct subset){.blocks = spec->ranks == 1 ? free : 0};
    sweep->descending = false;
    for (int axis = 0; axis < AXES; axis++) {
        subset->count[axis] = 1;
        if (sweep->part.from.layout.subset.count[axis] > 1 || sweep->part.from.layout.n[axis] == 1)
            free &= ~AXIS(axis);
    }

    /* In cyclic order, both sides of the matrix are dealt out in residue classes already. */
    if (spec->problem.order == WEFFT_CYCLIC) free &= ~(AXIS(0) | AXIS(1));
    if (schedule_aliases(planning->build.schedule, sweep->part.from.buffer, sweep->part.to.buffer))
        free = divisible_in_place(planning, sweep, free);
    do
        sweep->part_bytes = bytes_in(&holdings, subset, &sum);
    while (sweep->part_bytes > planning->attempt.room && refine(planning, &holdings, free, sweep));
    sweep->line_bytes = holdings.line_bytes;
    for (int axis = 0; axis < AXES && sweep->descending; axis++)
        subset->index[axis] = subset->count[axis] - 1;
}

int64_t partition_count(const struct sweep *sweep)
{
    int64_t count = 1;
    for (int axis = 0; axis < AXES; axis++)
        count *= max64(1, sweep->part.subset.count[axis]);
    return count;
}

bool partition_next(const struct planning *planning, struct sweep *sweep)
{
    struct subset *subset = &sweep->part.subset;
    for (int axis = 0; axis < AXES && !planning->attempt.sample; axis++) {
        const int32_t count = subset->count[axis], first = sweep->descending ? count - 1 : 0;
        if (count <= 1) continue;
        subset->index[axis] = (subset->index[axis] + (sweep->descending ? count - 1 : 1)) % count;
        if (subset->index[axis] != first) return true;
    }
    return false;
}

double partition_array_bytes(const struct planning *planning, const struct array *array)
{
    return balance_largest_volume(&array->layout, planning->build.spec->ranks) *
           (double)array_value_bytes(planning->build.context, array);
}
