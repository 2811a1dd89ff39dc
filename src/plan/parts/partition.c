#include "plan/parts/partition.h"

#include <math.h>
#include <stdlib.h>

#include "base/integer.h"
#include "plan/pairs.h"
#include "plan/strategy/axes.h"
#include "plan/strategy/balance.h"
#include "plan/strategy/formula.h"
#include "tuning/radices.h"

static bool has_components(const struct spec *spec)
{
    return axes_with(spec, TRANSFORM_R2R) && spec->problem.kind != WEFFT_R2R;
}

/* A 1D array may be a matrix on one side, and the parts of a complex value count as members. */
axis_set stage_free_axes(const struct staging *staging, axis_set axes)
{
    const struct spec *spec = staging->spec;
    if (spec->problem.ndim == 1 && axes) axes |= AXIS(1);
    return (AXIS(AXES) - 1) & ~axes & ~(has_components(spec) ? AXIS(TUPLE_AXIS) : 0);
}

/* How many complex values the transform along an axis takes for each that the array has of it. */
static double inflation_of(const struct staging *staging, const struct layout *array, int axis)
{
    const struct axis *what = &staging->spec->axis[axis];
    const struct formula formula = formula_of_whole_axis(what, staging->task);
    const int64_t length = radices_suffice(formula.length)
                               ? formula.length
                               : max64(formula.length, formula.inputs + formula.outputs);
    const int64_t stored = array->view.kind == VIEW_DIGITS ? what->n : array->n[axis];
    return (double)length / (double)stored *
           (what->transform == TRANSFORM_R2R && has_components(staging->spec) ? 2 : 1);
}

/* ---- Subsets ---- */

/* Each has steps for every peer, so many ranks get few. */
int64_t stage_most_subsets(int ranks)
{
    enum { MOST_SUBSETS = 32, FEWEST_SUBSETS = 16, MOST_PIECES = 1 << 16 };
    return min64(MOST_SUBSETS, max64(FEWEST_SUBSETS, MOST_PIECES / ranks));
}

/* What a rank holds of the array: its longest ranges at each rest, and the whole. Each has a factor
 * for bytes. */
struct holdings {
    int64_t count[3][AXES];
    double bytes[3], line_bytes;
};

static struct holdings holdings_of(const struct staging *staging, axis_set whole,
                                   const struct stage *stage)
{
    const struct layout *from = &stage->from.array.layout, *to = &stage->to.array.layout;
    const wefft_precision precision = staging->context->config.precision;
    const int ranks = staging->context->ranks;
    struct holdings holdings = {
        .bytes = {(double)format_bytes(stage->from.array.access.format, precision),
                  (double)format_bytes(stage->to.array.access.format, precision)}};
    double growth = 1, inflation = 1, longest = 1;
    balance_largest_share(from, ranks, holdings.count[0]);
    balance_largest_share(to, ranks, holdings.count[1]);
    for (int axis = 0; axis < AXES; axis++) {
        holdings.count[2][axis] = from->n[axis];
        if (!(stage->axes & AXIS(axis))) continue;
        const double own = inflation_of(staging, from, axis),
                     grows = fmax(1, axes_growth(staging->spec, staging->task, axis));
        growth *= grows;
        inflation = fmax(inflation, own / grows);
        if (whole & AXIS(axis)) longest = fmax(longest, own * (double)from->n[axis]);
    }
    const double cell = (double)format_bytes(FORMAT_COMPLEX, precision);
    holdings.bytes[2] = (stage->axes ? cell * growth * inflation : holdings.bytes[0]) / ranks;
    holdings.line_bytes =
        cell * longest * (has_components(staging->spec) ? (double)from->n[TUPLE_AXIS] : 1);
    return holdings;
}

/* The most that a rank holds of a subset; and in `sum`, a measure that falls whenever any does. */
static double bytes_in(const struct holdings *holdings, const struct subset *subset, double *sum)
{
    double most = holdings->line_bytes;
    *sum = 0;
    for (int i = 0; i < 3; i++) {
        double bytes = holdings->bytes[i];
        for (int axis = 0; axis < AXES; axis++)
            bytes *= (double)ceil_div(holdings->count[i][axis], subset->step[axis]);
        most = fmax(most, bytes);
        *sum += fmax(bytes, holdings->line_bytes);
    }
    return most;
}

/* The least step above the present one that makes some range shorter. */
static int64_t next_step(const struct holdings *holdings, int axis, int64_t step)
{
    int64_t next = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        const int64_t count = holdings->count[i][axis], taken = ceil_div(count, step);
        if (taken > 1) next = min64(next, ceil_div(count, taken - 1));
    }
    return next;
}

/* Subsets grow in number along the axis that saves most for it. Of about equal ones it is the
 * slowest in memory, where they leave the runs whole. */
double stage_choose_subsets(const struct staging *staging, axis_set whole, struct stage *stage)
{
    const int64_t most = stage_most_subsets(staging->context->ranks);
    const struct holdings holdings = holdings_of(staging, whole, stage);
    const struct layout *from = &stage->from.array.layout;
    const bool cyclic =
        staging->spec->problem.order == WEFFT_CYCLIC; /* its shares have a step already */
    const axis_set axes = stage_free_axes(staging, stage->axes) & ~(cyclic ? AXIS(0) : 0);
    struct subset *subset = &stage->subsets;
    int64_t subsets = 1;
    double sum = 0;
    for (int axis = 0; axis < AXES; axis++) {
        subset->first[axis] = 0;
        subset->step[axis] = 1;
    }
    while (bytes_in(&holdings, subset, &sum) > staging->room) {
        struct subset best = *subset;
        double best_rate = 0.2, less = 0;
        int64_t more = subsets;
        for (const int *axis = from->storage.order; axis < from->storage.order + AXES; axis++) {
            struct subset trial = *subset;
            const int64_t step = subset->step[*axis], next = next_step(&holdings, *axis, step);
            if (!(axes & AXIS(*axis)) || next > most || subsets / step * next > most) continue;
            trial.step[*axis] = (int32_t)next;
            bytes_in(&holdings, &trial, &less);
            const double rate = log(sum / less) / log((double)next / (double)step);
            if (rate <= best_rate) continue;
            best = trial;
            best_rate = rate + 0.1;
            more = subsets / step * next;
        }
        if (more == subsets) break;
        *subset = best;
        subsets = more;
    }
    return bytes_in(&holdings, subset, &sum);
}

double stage_line_bytes(const struct staging *staging, const struct stage *stage)
{
    return holdings_of(staging, stage->axes, stage).line_bytes;
}

bool stage_next_subset(struct subset *subset)
{
    for (int axis = 0; axis < AXES; axis++) {
        if (++subset->first[axis] < subset->step[axis]) return true;
        subset->first[axis] = 0;
    }
    return false;
}

/* ---- Steps ---- */

struct rest stage_windowed(struct rest rest, const struct subset *subset)
{
    rest.array.layout = layout_windowed(rest.array.layout, subset);
    return rest;
}

struct rest stage_rest_in(const struct staging *staging, enum buffer buffer,
                          const struct layout *layout, enum format format)
{
    const struct rest rest = {{layout_packed(*layout, layout->storage.order), {.format = format}},
                              buffer};
    int64_t *bytes = &staging->schedule->work_bytes[buffer];
    *bytes = max64(max64(*bytes, 1), layout_volume(&rest.array.layout, staging->context->rank) *
                                         format_bytes(format, staging->context->config.precision));
    return rest;
}

wefft_status stage_add_subset(const struct staging *staging, const struct rest *from,
                              const struct rest *to, double scale, stage_moves *moves,
                              const void *state)
{
    struct schedule *schedule = staging->schedule;
    const size_t first = schedule->steps.count;
    for (bool detour = false;; detour = true) {
        const struct build build = {staging->context, schedule, .detour = detour};
        struct builder *builder = NULL;
        wefft_status status =
            builder_open(&build, staging->spec, &from->array, &to->array, &builder);
        if (moves) THEN(status, moves(staging, state, builder));
        THEN(status, builder_finish(builder, scale));
        free(builder);
        TRY(status);
        if (from->buffer != to->buffer) TRY(pairs_form(schedule, first, &staging->context->config));

        /* A lone step cannot stay in its buffer. If it is still alone after a detour, it is an
         * exchange that brings this rank nothing. */
        if (detour || from->buffer != to->buffer || schedule->steps.count != first + 1 ||
            LAST(schedule->steps)->may_overwrite)
            break;
        schedule_drop_step(schedule);
    }
    struct buffer_rules rules = staging->rules;
    rules.in_place = false;
    rules.src_scratch = rules.dst_scratch = -1; /* they hold the other subsets */
    rules.shared_dst = to->buffer >= BUFFER_WORK;
    buffers_assign(schedule, first, &rules);
    buffers_rename(schedule, first, from->buffer, to->buffer);
    return WEFFT_OK;
}
