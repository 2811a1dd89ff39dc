#include "plan/parts/round_trip.h"

#include <math.h>
#include <string.h>

#include "plan/strategy/axes.h"
#include "plan/strategy/strategy.h"
#include "problem/decomposition.h"

static void retrace(const struct planning *planning, const struct round_trip *trip,
                    struct factorization *back)
{
    const struct spec *spec = planning->build.spec;
    const struct request request = strategy_request(spec, planning->build.context, &spec->back,
                                                    NULL, &spec->side[WEFFT_OUTPUT]);
    strategy_retrace(&request, &trip->there, back);
}

/* The ops of a matrix next to the function always belong to the pointwise pass. */
static void list_subtransforms(const struct planning *planning, struct round_trip *trip)
{
    const int fused = trip->pointwise.axis != NO_AXIS, ahead = trip->there.count - fused;
    struct factorization back;
    struct subtransform *pointwise = &trip->subs[ahead];
    retrace(planning, trip, &back);
    memcpy(trip->subs, trip->there.at, (size_t)ahead * sizeof *trip->subs);
    *pointwise = trip->there.at[trip->there.count - 1];
    pointwise->pointwise = &trip->pointwise;
    memcpy(pointwise + 1, back.at + fused, (size_t)ahead * sizeof *trip->subs);
    trip->count = 2 * ahead + 1;
    if (fused || !pointwise->is_factor) return;
    pointwise[-1].factor.formula.out = pointwise[1].factor.formula.in = (struct axis_op){.ops = 0};
    pointwise[-1].factor.formula.result = FORMAT_COMPLEX;
}

int round_trip_split(const struct planning *planning, struct round_trip *trip, int i, int axis)
{
    struct subtransform *sub = &trip->there.at[i];
    const bool splits = sub->axes != AXIS(axis);
    if (splits) {
        memmove(sub + 1, sub, (size_t)(trip->there.count++ - i) * sizeof *sub);
        sub[0].axes &= ~AXIS(axis);
        sub[1].axes = AXIS(axis);
    }
    list_subtransforms(planning, trip);
    return i + splits;
}

/* ---- The pointwise pass ---- */

/* A real axis of even length is done as a complex one of half the length. Its join loads each mode
 * twice, which no callback may. */
static bool takes_half_length(const struct spec *spec, int axis)
{
    const struct axis *what = &spec->axis[axis];
    return what->transform == TRANSFORM_REAL && spec->pointwise.side == WEFFT_INPUT &&
           what->n % 2 == 0 && what->n > 2 &&
           !(spec->task->load_callback && axes_with_work(spec) == AXIS(axis));
}

static struct pointwise fused_with(struct pointwise pointwise, int axis,
                                   const struct formula *there, const struct formula *back)
{
    pointwise.axis = axis;
    pointwise.length = there->length;
    pointwise.there_sign = there->sign;
    pointwise.back_sign = back->sign;
    pointwise.load = there->in;
    pointwise.store = back->out;
    pointwise.result = back->result;
    return pointwise;
}

static struct pointwise along_axis(const struct spec *spec, struct pointwise pointwise, int axis)
{
    const struct axis *what = &spec->axis[axis];
    const struct formula there = formula_of_axis(what, &spec->there),
                         back = formula_of_axis(what, &spec->back);
    pointwise = fused_with(pointwise, axis, &there, &back);
    pointwise.position.weight[axis] = 1;
    pointwise.there = there.out;
    pointwise.back = back.in;
    pointwise.by_components = what->transform == TRANSFORM_R2R && !spec_pointwise_is_real(spec);
    pointwise.half_length = takes_half_length(spec, axis);
    if (!pointwise.half_length) return pointwise;
    pointwise.length = what->n / 2;
    pointwise.load = formula_split_or_join(what, &spec->there);
    pointwise.store = formula_split_or_join(what, &spec->back);
    return pointwise;
}

/* Infinite if the pass should not be fused. Under a limit or with a split, all ranks must plan the
 * same parts, so ranks with different devices fuse nothing. */
static double cost_of(const struct planning *planning, const struct round_trip *trip,
                      const struct pointwise *fused)
{
    const struct rank_context *context = planning->build.context;
    if (context->mixed &&
        (isfinite(planning->attempt.room) || planning->in_place || planning->attempt.split > 1))
        return INFINITY;
    return pointwise_cost(&context->config, fused,
                          layout_fastest_axis(&trip->layout) == fused->axis);
}

/* Of the axes that may come last, fuses the one that grows most, and of those the cheapest. */
static void fuse_an_axis(const struct planning *planning, struct round_trip *trip)
{
    const struct spec *spec = planning->build.spec;
    const axis_set axes =
        axes_may_come_last(spec, &spec->there, trip->there.at[trip->there.count - 1].axes);
    const struct pointwise bare = trip->pointwise;
    double most_growth = 0, least_cost = INFINITY;
    for (int axis = 0; axis < spec->problem.ndim; axis++) {
        if (!(axes & AXIS(axis))) continue;
        const struct pointwise trial = along_axis(spec, bare, axis);
        const double growth = axes_growth(spec, &spec->there, axis),
                     cost = cost_of(planning, trip, &trial);
        if (isinf(cost) || growth < most_growth || (growth == most_growth && cost >= least_cost))
            continue;
        most_growth = growth;
        least_cost = cost;
        trip->pointwise = trial;
    }
}

/* The function runs where the last factor leaves the line, so nothing is put in order there. Its
 * table ends with the last row that has a point. */
static void fuse_a_factor(const struct planning *planning, struct round_trip *trip)
{
    const struct spec *spec = planning->build.spec;
    const struct subtransform *last = &trip->there.at[trip->there.count - 1];
    const struct formula line = formula_of_axis(spec->axis, &spec->there);
    const int axis = axis_of(last->axes);
    struct pointwise *pointwise = &trip->pointwise;
    struct factorization back;
    retrace(planning, trip, &back);
    pointwise->there = last->factor.formula.out;
    pointwise->there.closes = line.out.closes;
    pointwise->back = back.at->factor.formula.in;
    pointwise->position = pointwise->there.position;
    pointwise->by_components = last->factor.by_components;
    struct pointwise fused =
        fused_with(*pointwise, axis, &last->factor.formula, &back.at->factor.formula);
    fused.twiddle_order = last->twiddle_order;
    if (isfinite(cost_of(planning, trip, &fused))) *pointwise = fused;
    trip->layout.n[axis] = ceil_div(line.outputs, pointwise->position.weight[axis]);
}

/* Numbers the points for the function, and lays out the caller's table. Past a gap in the modes,
 * both jump; but the table of a matrix has no gap. */
static void describe(const struct planning *planning, struct round_trip *trip)
{
    const struct spec *spec = planning->build.spec;
    const int rank = planning->build.context->rank;
    const bool matrix = trip->there.at->is_factor;
    const struct layout whole = decomposition_domain(spec, spec->pointwise.side);
    struct pointwise *pointwise = &trip->pointwise;
    struct layout table = layout_by_components(trip->layout, false);
    table.subset = (struct subset){.blocks = 0};
    for (int axis = BATCH_AXIS; axis < AXES; axis++)
        table.n[axis] = 1;
    pointwise->table = layout_box(&table, rank);
    pointwise->number = layout_numbering(&whole);

    struct numbering numbering = array_numbering(spec, spec->pointwise.side, &whole);
    struct op_data *data = &pointwise->there.data;
    const int64_t *weight = pointwise->position.weight;
    if (matrix) {
        data->number_jump = -pointwise->there.closes * whole.n[TUPLE_AXIS];
        for (int axis = 0; axis < 2; axis++)
            pointwise->number.weight[axis] = weight[axis] * whole.n[TUPLE_AXIS];
    } else if (pointwise->axis != NO_AXIS) {
        data->number_jump = -pointwise->there.closes * pointwise->number.weight[pointwise->axis];
        numbering.line_axes = AXIS(pointwise->axis);
        data->address_jump = -pointwise->there.closes * pointwise->table.stride[pointwise->axis];
    }
    pointwise->load.position = pointwise->store.position = pointwise->position;
    const struct table_box box = spec_table_box(spec, &table, matrix ? weight : NULL, rank);
    planning->build.schedule->pointwise = (struct pointwise_plan){
        {*data, pointwise->back.data, numbering}, pointwise->there_sign, spec->there.scale, box};
}

wefft_status round_trip_plan(const struct planning *planning, const struct part *whole,
                             struct round_trip *trip)
{
    const struct spec *spec = planning->build.spec;
    const wefft_pointwise *function = &spec->pointwise;
    const struct request request =
        strategy_request(spec, planning->build.context, &spec->there, &whole->from.layout, NULL);
    struct array reached;
    strategy_factorize(&request, &trip->there);
    const struct part there = {whole->from, whole->to, .subs = trip->there.at, trip->there.count,
                               1};
    TRY(part_preview(planning, &there, NULL, &reached));
    trip->layout = layout_packed(reached.layout, reached.layout.storage.order);
    trip->pointwise = (struct pointwise){.axis = NO_AXIS, .there_sign = WEFFT_FORWARD};
    trip->pointwise.inputs = function->inputs;
    trip->pointwise.outputs = function->outputs;
    trip->pointwise.reductions = function->sums + function->maxima;
    (trip->there.at->is_factor ? fuse_a_factor : fuse_an_axis)(planning, trip);
    describe(planning, trip);
    if (trip->pointwise.axis == NO_AXIS)
        list_subtransforms(planning, trip);
    else
        round_trip_split(planning, trip, trip->there.count - 1, trip->pointwise.axis);
    return WEFFT_OK;
}
