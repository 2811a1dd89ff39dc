#include "plan/parts/rounds.h"

#include <math.h>

#include "plan/strategy/balance.h"
#include "tuning/radices.h"

bool rounds_are_possible(const struct spec *spec, const struct task *task, int axis)
{
    const struct axis *what = &spec->axis[axis];
    return spec->problem.ndim <= WEFFT_MAX_DIMS - 2 && spec->problem.order != WEFFT_CYCLIC &&
           radices_suffice(formula_of_axis(what, task).length) &&
           (what->transform != TRANSFORM_COMPLEX || what->modes == what->n);
}

struct rounds {
    const struct planning *planning;
    struct part part;      /* whose arrays have the subset */
    int line;              /* the axis of the problem */
    int slow, fast, block; /* the axes along the columns, along the rows, and across the blocks */
    int64_t rows, columns, count;
    int64_t most; /* rounds, or parts that fill the columns */
};

/* The least divisor of `n` from `wanted` on, or failing that the largest up to `most`. */
static int64_t divisor_from(int64_t n, double wanted, int64_t most)
{
    int64_t best = 1;
    for (int64_t divisor = 2; divisor <= most && (double)best < wanted; divisor++)
        if (n % divisor == 0) best = divisor;
    return best;
}

static struct subset with_class(struct subset subset, int axis, int64_t index, int64_t count)
{
    subset.index[axis] = (int32_t)index;
    subset.count[axis] = (int32_t)count;
    return subset;
}

static struct layout residue_class(struct layout layout, int axis, int64_t index, int64_t count)
{
    const struct subset subset = with_class((struct subset){.blocks = 0}, axis, index, count);
    return layout_subset(layout, &subset);
}

/* Only the rows that have inputs are stored. They are the slowest, so that the same strides serve
 * for all rows, and then for the blocks. */
static wefft_status fill_columns(const struct rounds *rounds, double room, int64_t inputs,
                                 struct array *columns)
{
    const struct planning *planning = rounds->planning;
    const struct array *from = &rounds->part.from;
    const struct subtransform *first = rounds->part.subs;
    const enum format format = from->access.format == FORMAT_REAL ? FORMAT_REAL : FORMAT_COMPLEX;
    *columns =
        (struct array){layout_with_slowest(first->layout, rounds->slow), .access.format = format};
    columns->layout.n[rounds->slow] = ceil_div(inputs, rounds->columns);
    const int64_t bytes = array_bytes(planning->build.context, columns);
    TRY(schedule_add_buffer(planning->build.schedule, BUFFER_ARRAY, bytes, &columns->buffer));

    const int64_t parts =
        divisor_from(rounds->columns, partition_array_bytes(planning, from) / room, rounds->most);
    for (int64_t i = 0; i < (planning->attempt.sample ? 1 : parts); i++) {
        struct part part = {*from, *columns, .scale = 1};
        part.from.layout = residue_class(from->layout, rounds->line, i, parts);
        part.from = part_viewed(part.from, first->factor.source_view);
        part.to.layout = residue_class(columns->layout, rounds->fast, i, parts);
        TRY(part_add(planning, &part));
    }
    columns->layout.n[rounds->slow] = rounds->rows / rounds->count;
    columns->layout.n[rounds->block] = rounds->count;
    columns->layout = layout_with_slowest(columns->layout, rounds->block);
    return WEFFT_OK;
}

/* The FFT of the columns becomes two: across the blocks, and within the one that is kept. */
static wefft_status add_round(const struct rounds *rounds, const struct array *columns,
                              int64_t round)
{
    const struct subtransform *given = rounds->part.subs;
    const struct subset modes =
        with_class(rounds->part.from.layout.subset, rounds->slow, round, rounds->count);
    struct subtransform subs[] = {given[0], given[0], given[1]};
    struct factor *across = &subs[0].factor, *within = &subs[1].factor;
    across->source_view.kind = within->source_view.kind = VIEW_PLAIN;

    subs[0].layout = subs[1].layout = columns->layout;
    subs[0].axes = AXIS(rounds->block);
    across->formula.length = rounds->count;
    across->formula.in.position.weight[rounds->block] =
        rounds->rows / rounds->count * rounds->columns;
    across->formula.out = formula_keep_one(round);
    across->formula.out.position.weight[rounds->block] = 1;
    subs[1].layout.n[rounds->block] = across->kept = 1;

    within->formula.length = rounds->rows / rounds->count;
    within->formula.in = formula_rotation(round, rounds->rows, within->formula.sign);
    within->formula.in.position.weight[rounds->slow] = 1;
    within->seen_as = subs[1].layout;
    within->seen_as.n[rounds->slow] = rounds->rows;
    within->seen_as.distribution.dealt = modes;

    subs[2].layout =
        balance_layout(rounds->planning->build.spec, &given[1].layout, &modes, AXIS(rounds->fast));
    subs[2].keeps_order = false;
    struct part part = {*columns, rounds->part.to, .subs = subs, COUNT_OF(subs),
                        rounds->part.scale};
    part.to.layout = residue_class(part.to.layout, rounds->line, round, rounds->count);
    return part_add(rounds->planning, &part);
}

wefft_status rounds_add(const struct planning *planning, const struct sweep *sweep)
{
    const struct spec *spec = planning->build.spec;
    const struct subtransform *subs = sweep->part.subs;
    struct rounds rounds = {planning, part_narrowed(sweep->part), .line = axis_of(sweep->axes)};
    rounds.slow = axis_of(subs[0].axes);
    rounds.fast = axis_of(subs[1].axes);
    rounds.block = spec->problem.ndim + 1;
    rounds.rows = subs[0].factor.formula.length;
    rounds.columns = subs[1].factor.formula.length;
    rounds.most = 2 * planning->most_parts / partition_count(sweep);

    /* Most real-to-real kinds take twice the length as a matrix that they take as a whole line. */
    const struct formula formula = formula_of_axis(&spec->axis[rounds.line], sweep->task);
    const int64_t whole = formula_of_whole_axis(&spec->axis[rounds.line], sweep->task).length;
    const double bytes = sweep->part_bytes * (double)formula.length / (double)whole;
    const double all = planning->attempt.room,
                 held = partition_array_bytes(planning, &rounds.part.from);
    const double room = fmax(all / 2, all - held / BUFFERS_OF_A_PART);
    rounds.count = bytes > all ? divisor_from(rounds.rows, bytes / room, rounds.most) : 1;
    if (rounds.count == 1) return part_add(planning, &sweep->part);

    struct array columns;
    TRY(fill_columns(&rounds, room, formula.inputs, &columns));
    for (int64_t round = 0; round < (planning->attempt.sample ? 1 : rounds.count); round++)
        TRY(add_round(&rounds, &columns, round));
    return WEFFT_OK;
}
