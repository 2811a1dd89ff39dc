#include "plan/inplace/frugal.h"

#include <inttypes.h>
#include <string.h>

#include "base/integer.h"
#include "plan/inplace/budget.h"
#include "plan/inplace/permute.h"
#include "plan/inplace/swap.h"

wefft_status frugal_work(struct builder *builder, const struct patch *from, const struct patch *to)
{
    struct frugal *frugal = builder->frugal;
    struct chain chain;
    if (frugal->survey) return WEFFT_OK;
    builder->work.stays = true;
    TRY(chain_plan(&builder->site->engine, &builder->work, from, to, &chain));

    /* A chain may end in a copy. Its scale is free on the transform before it. */
    struct draft *last = &chain.draft[chain.count - 1];
    if (chain.count > 1 && last->line.count == 1) {
        last[-1].pass.scale = last->pass.scale;
        last->pass.scale = 1;
    }
    for (struct draft *draft = chain.draft; draft <= last; draft++) {
        struct shape *shape = &draft->pass.nest.shape;
        shape->load_format = shape->store_format = frugal->spec->format[WEFFT_INPUT];
        if (draft->line.count == 1) return permute_add_steps(&frugal->room, *draft);
        room_announce(&frugal->room, "fft %" PRId64, draft->line.count);
        TRY(room_add_pass(&frugal->room, *draft));
    }
    return WEFFT_OK;
}

/* ---- The order of the axes during an exchange ---- */

/* Moves `axes` to the front of `order`, as they come or reversed. */
static void put_first(axis_set axes, bool reversed, const int order[AXES], int *result)
{
    for (int place = 0; place < AXES; place++) {
        const int axis = order[reversed ? AXES - 1 - place : place];
        if (axes & AXIS(axis)) *result++ = axis;
    }
    for (int place = 0; place < AXES; place++)
        if (!(axes & AXIS(order[place]))) *result++ = order[place];
}

/* Any order but the present one costs a permutation, so it is taken only if pieces would otherwise
 * come in short runs. They are longest if the axes that are cut are the slowest. All ranks must
 * choose alike, so they judge by the rank with the most to give. */
static wefft_status choose_order(const struct builder *builder, const struct layout *to,
                                 int order[AXES])
{
    enum { ORDERS = 4, LONG_RUN = 1024, MOST_SHORT_RUNS = 1 << 20 };
    const struct layout *from = &builder->layout;
    const axis_set cut = ~(layout_whole_axes(from) & layout_whole_axes(to)) |
                         (from->fold || to->fold ? AXIS(0) | AXIS(1) : 0);
    int orders[ORDERS][AXES], judge = 0;
    memcpy(orders[0], from->order, sizeof orders[0]);
    memcpy(orders[1], to->order, sizeof orders[1]);
    put_first(cut, false, from->order, orders[2]);
    put_first(cut, true, from->order, orders[3]);
    for (int rank = 1; rank < builder->site->ranks; rank++)
        if (layout_volume(from, rank) > layout_volume(from, judge)) judge = rank;

    int64_t runs[ORDERS], fewest = INT64_MAX;
    for (int i = 0; i < ORDERS; i++) {
        const struct layout here = layout_packed(*from, orders[i]);
        const struct layout there = layout_packed(*to, orders[i]);
        TRY(swap_count_runs(&(struct swap){builder->site, &here, &there, 1}, judge, &runs[i]));
        fewest = min64(fewest, runs[i]);
    }
    const int64_t enough =
        layout_volume(from, judge) * builder->frugal->room.value_bytes / LONG_RUN;
    if (fewest > max64(enough, MOST_SHORT_RUNS))
        return FAIL(WEFFT_UNSUPPORTED,
                    "low_memory cannot exchange boxes that interleave so finely");
    int choice = 0;
    while (choice < ORDERS - 1 && runs[choice] > max64(enough, 2 * fewest))
        choice++;
    memcpy(order, orders[choice], sizeof orders[choice]);
    return WEFFT_OK;
}

/* Dealing out an axis element by element is dealing out its last digit in blocks. So that digit
 * becomes an axis of its own, which can be given any place in memory. Only 1D arrays are dealt out
 * so, as a matrix, which leaves axis 2 free. */
static struct layout with_digit_axis(struct layout layout, struct cut cut)
{
    enum { DIGIT = 2 };
    const struct layout plain = layout;
    layout.n[0] /= cut.parts;
    layout.n[DIGIT] = cut.parts;
    layout.cut[0] = plain.cut[DIGIT];
    layout.cut[DIGIT] = (struct cut){plain.cut[0].parts, plain.cut[0].every, false};
    int *next = layout.order;
    for (int place = 0; place < AXES; place++) {
        if (plain.order[place] != DIGIT) *next++ = plain.order[place];
        if (plain.order[place] == 0) *next++ = DIGIT;
    }
    return layout;
}

/* ---- The exchange ---- */

static int64_t count_rounds(const struct builder *builder, const struct layout *to)
{
    int64_t rounds = 1;
    for (int rank = 0; rank < builder->site->ranks; rank++) {
        const int64_t values = layout_volume(&builder->layout, rank) + layout_volume(to, rank);
        const int64_t scratch =
            budget_scratch(builder->frugal->spec, &builder->site->engine.tuning, rank);
        rounds = max64(rounds, swap_rounds(values, scratch));
    }
    return rounds;
}

wefft_status frugal_exchange(struct builder *builder, const struct layout *layout)
{
    struct stations *survey = builder->frugal->survey;
    if (survey) {
        survey->layout[survey->count++] = *layout;
        builder_restart(builder, layout, builder->format);
        return WEFFT_OK;
    }
    struct layout to = *layout;
    if (!to.given && !to.fold && to.cut[0].cyclic && to.cut[0].parts > 1 && to.n[1] > 1) {
        TRY(builder_settle(builder, builder->layout.order));
        const struct layout here = with_digit_axis(builder->layout, to.cut[0]);
        builder_restart(builder, &here, builder->format);
        to = with_digit_axis(to, to.cut[0]);
    }
    int order[AXES];
    TRY(choose_order(builder, &to, order));
    to = layout_packed(to, order);

    /* A twiddle that would need a pass of its own here waits for the transpose that follows. */
    const struct work work = builder->work;
    const bool waits = work.axes == 0 && !work.load.callback && work.twiddle_order != 0 &&
                       memcmp(order, builder->held.order, sizeof order) == 0;
    if (waits) builder->work = (struct work){.sign = work.sign, .load = work.load, .scale = 1};
    TRY(builder_settle(builder, order));
    const struct swap swap = {builder->site, &builder->held, &to, count_rounds(builder, &to)};
    TRY(swap_add_steps(&builder->frugal->room, &swap));

    to = layout_packed(*layout, order);
    builder_restart(builder, &to, builder->format);
    if (waits) builder->work = work;
    return WEFFT_OK;
}
